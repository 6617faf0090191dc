"""Steps, and what each was spent on."""
