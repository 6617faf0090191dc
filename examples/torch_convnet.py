"""Profiles a small convolutional network in PyTorch. With --slow, the loader blurs each image."""

import argparse

import torch
from torch import nn, profiler
from torch.utils.data import DataLoader, Dataset

BATCH = 16
STEPS = 12


class Images(Dataset[tuple[torch.Tensor, int]]):
    def __init__(self, blur: bool) -> None:
        self.images = torch.rand(BATCH * (STEPS + 3), 3, 32, 32).numpy()
        self.blur = blur

    def __len__(self) -> int:
        return len(self.images)

    def __getitem__(self, index: int) -> tuple[torch.Tensor, int]:
        image = self.images[index].copy()
        for _ in range(40 if self.blur else 2):
            image[:, 1:-1] = (image[:, :-2] + image[:, 1:-1] + image[:, 2:]) / 3
        return torch.from_numpy(image), index % 10


def block(inputs: int, outputs: int) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, 3, padding=1)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(), nn.MaxPool2d(2))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logdir")
    parser.add_argument("--slow", action="store_true")
    options = parser.parse_args()

    torch.manual_seed(0)
    torch.set_num_threads(1)
    model = nn.Sequential(
        block(3, 16), block(16, 32), block(32, 64), nn.Flatten(), nn.Linear(1024, 10)
    )
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01, momentum=0.9)
    with profiler.profile(
        schedule=profiler.schedule(wait=1, warmup=2, active=STEPS, repeat=1),
        on_trace_ready=profiler.tensorboard_trace_handler(options.logdir, "worker0", use_gzip=True),
        record_shapes=True,
        profile_memory=True,
    ) as session:
        for images, labels in DataLoader(Images(options.slow), BATCH):
            with profiler.record_function("forward"):
                loss = nn.functional.cross_entropy(model(images), labels)
            with profiler.record_function("backward"):
                optimizer.zero_grad()
                loss.backward()
            optimizer.step()
            session.step()


if __name__ == "__main__":
    main()
