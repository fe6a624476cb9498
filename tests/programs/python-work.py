# SPDX-License-Identifier: MIT
"""usage: python-work.py pages EVENT | nest | await | busy | empty"""

import mmap
import os
import sys

import hwtally


def fresh_pages(count):
    memory = mmap.mmap(-1, count * mmap.PAGESIZE, mmap.MAP_PRIVATE)
    memory.madvise(mmap.MADV_NOHUGEPAGE)
    return memory


def touch(memory):
    for offset in range(0, len(memory), mmap.PAGESIZE):
        memory[offset] = 1


def pages(event):
    """The pages' first lines share a few sets of the cache, so each misses in the second lap."""
    memory = fresh_pages(5000)
    for lap in ("first", "second"):
        with hwtally.count(event, allow_missing=True) as result, hwtally.region(lap):
            touch(memory)
        print(event, result[event].value, result[event].status, result[event].cause)


@hwtally.region("größe")
def fail():
    raise KeyError


def nest():
    with hwtally.region("load"):
        try:
            fail()
        except KeyError:
            child = os.fork()
        with hwtally.region("parent" if child else "child"):
            touch(fresh_pages(1000))
    if child:
        os.wait()


def wait(sleeps):
    import asyncio

    async def task():
        with hwtally.region("request"):
            if sleeps == "inside":
                await asyncio.sleep(0)
        await asyncio.sleep(0)

    async def main():
        await asyncio.gather(task(), task())

    with hwtally.region("loop"):
        asyncio.run(main())


def busy_task():
    import asyncio

    async def main():
        for _ in range(50000):
            with hwtally.region("step"):
                pass

    async def outer():
        with hwtally.region("task"):
            await main()

    asyncio.run(outer())


def empty():
    for _ in range(1000):
        with hwtally.region("empty"):
            pass


if __name__ == "__main__":
    jobs = {"pages": pages, "nest": nest, "await": wait, "busy": busy_task, "empty": empty}
    jobs[sys.argv[1]](*sys.argv[2:])
