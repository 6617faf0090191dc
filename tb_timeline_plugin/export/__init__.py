"""Chrome trace JSON, from a converted profile or straight from StepStats."""
