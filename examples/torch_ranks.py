"""Profiles two PyTorch processes that train together over gloo. Rank 1 waits for its data."""

import argparse
import os
import tempfile
import time

import torch
from torch import distributed, multiprocessing, nn, profiler

RANKS, STEPS = 2, 8
DELAY_S = 0.008


def train(rank: int, logdir: str, meeting_place: str) -> None:
    distributed.init_process_group("gloo", f"file://{meeting_place}", rank=rank, world_size=RANKS)
    torch.manual_seed(rank)
    torch.set_num_threads(1)
    layers = nn.Sequential(nn.Linear(512, 512), nn.ReLU(), nn.Linear(512, 512))
    model = nn.parallel.DistributedDataParallel(layers)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
    with profiler.profile(
        schedule=profiler.schedule(wait=2, warmup=2, active=STEPS, repeat=1),
        on_trace_ready=profiler.tensorboard_trace_handler(logdir, f"worker{rank}", use_gzip=True),
    ) as session:
        for _ in range(STEPS + 4):
            with profiler.record_function("load_batch"):
                time.sleep(DELAY_S * rank)
                batch = torch.randn(256, 512)
            optimizer.zero_grad()
            model(batch).square().mean().backward()
            optimizer.step()
            session.step()
    distributed.destroy_process_group()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logdir")
    os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    with tempfile.TemporaryDirectory() as scratch:
        multiprocessing.spawn(train, (parser.parse_args().logdir, f"{scratch}/meet"), nprocs=RANKS)


if __name__ == "__main__":
    main()
