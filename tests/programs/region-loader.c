// SPDX-License-Identifier: MIT
/*
 * Loads a plug-in, calls its work() and unloads it: region-loader PLUGIN ROUNDS
 * It prints by how many descriptors and KiB of address space it grew after the fifth round.
 */
/* build: standalone */
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>

#include "plugin.h"

static long descriptors(void)
{
	DIR *folder = opendir("/proc/self/fd");
	long count = 0;

	if (!folder)
		err(1, "/proc/self/fd");
	while (readdir(folder))
		count++;
	closedir(folder);
	return count;
}

static long address_space(void)
{
	FILE *file = fopen("/proc/self/statm", "re");
	char line[128];

	if (!file || !fgets(line, sizeof(line), file))
		err(1, "/proc/self/statm");
	fclose(file);
	return strtol(line, NULL, 10) * (getpagesize() / 1024);
}

int main(int argc, char **argv)
{
	long first_descriptors = 0, first_space = 0;

	if (argc != 3)
		errx(2, "usage: region-loader PLUGIN ROUNDS");
	for (long round = 1; round <= strtol(argv[2], NULL, 10); round++) {
		call_plugin(argv[1], 20);
		if (round == 5) {
			first_descriptors = descriptors();
			first_space = address_space();
		}
	}
	printf("%ld %ld\n", descriptors() - first_descriptors, address_space() - first_space);
	return 0;
}
