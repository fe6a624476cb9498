// SPDX-License-Identifier: MIT
/* mpi-work RANK: each rank of a job touches fresh pages, and RANK twice as many. */
/* build: standalone dep:ompi-c */
#include <err.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#define PAGES 20000

int main(int argc, char **argv)
{
	int rank, ranks, pages, all;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &ranks);
	pages = argc > 1 && rank == strtol(argv[1], NULL, 10) ? 2 * PAGES : PAGES;
	for (int i = 0; i < pages; i++) {
		volatile char *page = mmap(NULL, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

		if (page == MAP_FAILED)
			err(1, "mmap");
		*page = 1;
		munmap((void *)page, 1);
	}
	MPI_Reduce(&pages, &all, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
	if (rank == 0)
		printf("%d ranks touched %d pages\n", ranks, all);
	return MPI_Finalize();
}
