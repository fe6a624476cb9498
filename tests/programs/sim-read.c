// SPDX-License-Identifier: MIT
/* Prints the files that the simulator has left in a folder as one JSON array, of images. */
#include <glob.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <hwtally/sim.h>

static const char *const cost_names[HWT_SIM_COSTS] = {
	"instructions", "branches",  "loads",	  "stores",   "branch_misses", "l1_fetch",
	"l1_load",	"l1_store",  "l2_fetch",  "l2_load",  "l2_store",      "llc_fetch",
	"llc_load",	"llc_store", "tlb_fetch", "tlb_load", "tlb_store",
};

static void read_all(void *to, size_t size, FILE *file)
{
	if (!file || fread(to, size, 1, file) != 1) {
		fprintf(stderr, "sim-read: a file is missing or cut short\n");
		exit(1);
	}
}

static void print_costs(const uint64_t *costs, unsigned int mask)
{
	for (int i = 0; i < HWT_SIM_COSTS; i++)
		if (mask >> i & 1)
			printf(",\"%s\":%" PRIu64, cost_names[i], *costs++);
	printf("}\n");
}

static void print_record(const void *record, unsigned int mask)
{
	const struct hwt_sim_mapping *mapping = record;
	const struct hwt_sim_frame *frame = record;
	const struct hwt_sim_sample *sample = record;

	if (mapping->record.type == HWT_SIM_MAPPING) {
		printf("{\"type\":\"mapping\",\"start\":%" PRIu64 ",\"end\":%" PRIu64
		       ",\"offset\":%" PRIu64 ",\"size\":%" PRIu64 ",\"path\":\"%s\"}\n",
		       mapping->start, mapping->end, mapping->offset, mapping->file_size,
		       mapping->path);
	} else if (frame->record.type == HWT_SIM_FRAME) {
		printf("{\"type\":\"frame\",\"caller\":%u,\"mapping\":%u,\"address\":%" PRIu64
		       "}\n",
		       frame->caller, frame->mapping, frame->address);
	} else {
		printf("{\"type\":\"sample\",\"thread\":%u,\"frame\":%u,\"mapping\":%u,\"address\":"
		       "%" PRIu64,
		       sample->thread, sample->frame, sample->mapping, sample->address);
		print_costs(sample->costs, mask);
	}
}

static void print_profile(const char *counts_path, unsigned int mask)
{
	static uint64_t room[1024];
	struct hwt_sim_record *record = (void *)room;
	char path[4096];
	FILE *file;

	snprintf(path, sizeof(path), "%.*s" HWT_SIM_PROFILE,
		 (int)(strlen(counts_path) - strlen(HWT_SIM_COUNTS)), counts_path);
	file = fopen(path, "r");
	for (int i = 0; file && fread(record, sizeof(*record), 1, file) == 1; i++) {
		read_all(record + 1, record->size - sizeof(*record),
			 record->size <= sizeof(room) ? file : NULL);
		fputs(i ? "," : "", stdout);
		print_record(record, mask);
	}
	if (file)
		fclose(file);
}

static void print_image(const char *path)
{
	static const char *const origins[] = { "command", "fork", "exec" };
	static const char *const states[] = { "loading", "running", "execed", "ended" };
	FILE *file = fopen(path, "r");
	struct hwt_sim_thread thread;
	struct hwt_sim_image image;

	read_all(&image, sizeof(image), file);
	printf("{\"pid\":%u,\"origin\":\"%s\",\"state\":\"%s\",\"flags\":%u,\"forks\":%u,\"bits\":%"
	       "u,"
	       "\"most_threads\":%u,\"spins\":%" PRIu64 ",\"hidden\":\"%s\",\"program\":\"%s\","
	       "\"valgrind\":\"%s\",\"threads\":[\n",
	       image.pid, origins[image.origin], states[image.state], image.flags, image.forks,
	       image.bits, image.most_threads, image.spins, image.hidden_features, image.program,
	       image.valgrind);
	for (uint32_t i = 0; i < image.threads; i++) {
		read_all(&thread, sizeof(thread), file);
		printf("%s{\"tid\":%u,\"name\":\"%s\"", i ? "," : "", thread.tid, thread.name);
		print_costs(thread.costs, ~0U);
	}
	printf("],\"profile\":[\n");
	print_profile(path, image.costs);
	printf("]}\n");
	fclose(file);
}

int main(int argc, char **argv)
{
	char pattern[4096];
	glob_t found = { 0 };

	snprintf(pattern, sizeof(pattern), "%s/*" HWT_SIM_COUNTS, argc > 1 ? argv[1] : ".");
	glob(pattern, 0, NULL, &found);
	printf("[");
	for (size_t i = 0; i < found.gl_pathc; i++) {
		fputs(i ? "," : "", stdout);
		print_image(found.gl_pathv[i]);
	}
	printf("]\n");
	globfree(&found);
	return 0;
}
