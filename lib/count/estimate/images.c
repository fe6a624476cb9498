// SPDX-License-Identifier: MIT
/* Reading the simulator's files of counts, which it may still be writing. */
#include <string.h>

#include <hwtally/util.h>

#include "count/estimate/parts.h"
#include "os/file.h"

#define END_TEXT(array) ((array)[sizeof(array) - 1] = '\0')

/* Returns 1 for a header, and 0 for a file that is still being made or cannot be used. */
static int read_header(struct hwt_images *images, struct hwt_sim_image *header, FILE *file)
{
	size_t size = fread(header, 1, sizeof(*header), file);

	if (header->magic == HWT_SIM_MAGIC && header->version != HWT_SIM_VERSION) {
		images->other_version = true;
		return 0;
	}
	if (header->magic != HWT_SIM_MAGIC || size < sizeof(*header)) {
		images->damaged = true;
		return 0;
	}
	END_TEXT(header->valgrind);
	END_TEXT(header->hidden_features);
	END_TEXT(header->program);
	END_TEXT(header->caches);
	return 1;
}

static int read_threads(struct hwt_images *images, struct hwt_image *image, FILE *file)
{
	struct hwt_sim_thread thread;
	uint32_t count = 0;
	int err = 0;

	while (!err && count < image->header.threads && fread(&thread, sizeof(thread), 1, file)) {
		END_TEXT(thread.name);
		for (size_t i = 0; i < HWT_SIM_COSTS; i++)
			images->costs[i] += thread.costs[i];
		err = hwt_append(image->threads, count, thread);
	}
	images->damaged |= count < image->header.threads;
	image->header.threads = count;
	return err;
}

static int read_image(struct hwt_images *images, const char *folder, const char *name)
{
	char *path = hwt_format("%s/%s", folder, name);
	FILE *file = path ? fopen(path, "re") : NULL;
	struct hwt_image image = { path };
	int err = path ? 0 : -ENOMEM;

	images->damaged |= !file;
	if (file && read_header(images, &image.header, file)) {
		*strrchr(path, '.') = '\0';
		err = read_threads(images, &image, file) ?:
			      hwt_append(images->items, images->count, image);
		if (!err)
			image = (struct hwt_image){ 0 };
	}
	if (file)
		fclose(file);
	free(image.threads);
	free(image.path);
	return err;
}

int hwt_images_read(struct hwt_images *images, const char *folder)
{
	char **names hwt_auto_free = NULL;
	int count = hwt_list_folder(&names, folder), err = 0;

	*images = (struct hwt_images){ .damaged = count < 0 };
	for (int i = 0; !err && i < count; i++)
		if (hwt_same(strrchr(names[i], '.'), HWT_SIM_COUNTS))
			err = read_image(images, folder, names[i]);
	return err;
}

void hwt_images_clear(struct hwt_images *images)
{
	hwt_for_each_struct(image, images->items, images->count) {
		free(image->path);
		free(image->threads);
	}
	free(images->items);
	*images = (struct hwt_images){ 0 };
}
