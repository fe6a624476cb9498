// SPDX-License-Identifier: MIT
/* What every page has: its head, its styles and scripts, and a safe place for data. */
#include <json.h>
#include <string.h>

#include <hwtally/util.h>

#include "output/page.h"

/* The files of page/, by tools/embed. */
extern const char *const page_names[], *const page_texts[];

static void put_files(struct output *out, const char *files, const char *ending, const char *tag)
{
	for (; *files; files += strspn(files, " ")) {
		size_t length = strcspn(files, " ");

		for (size_t i = 0; page_names[i]; i++)
			if (strlen(page_names[i]) == length &&
			    strncmp(page_names[i], files, length) == 0 &&
			    hwt_same(strrchr(page_names[i], '.'), ending))
				fprintf(out->file, "<%s>\n%s</%s>\n", tag, page_texts[i], tag);
		files += length;
	}
}

void page_begin(struct output *out, const char *files)
{
	fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
	      "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
	      "script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:\">\n"
	      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
	      "<link rel=\"icon\" href=\"data:,\">\n<title>hwtally</title>\n",
	      out->file);
	put_files(out, "page.css", ".css", "style");
	put_files(out, files, ".css", "style");
	fputs("</head>\n<body>\n<noscript>This page is drawn with JavaScript.</noscript>\n",
	      out->file);
}

int page_end(struct output *out, const char *files)
{
	put_files(out, "page.js table.js", ".js", "script");
	put_files(out, files, ".js", "script");
	fputs("</body>\n</html>\n", out->file);
	return output_flush(out);
}

/* In JSON a '<' can stand only inside a string, and without it nothing can end the element. */
static ssize_t write_escaped(void *page, const char *text, size_t length)
{
	const char *end = text + length, *bracket;

	for (; (bracket = memchr(text, '<', (size_t)(end - text))); text = bracket + 1) {
		fwrite(text, 1, (size_t)(bracket - text), page);
		fputs("\\u003c", page);
	}
	fwrite(text, 1, (size_t)(end - text), page);
	return (ssize_t)length;
}

FILE *page_open_data(struct output *out, const char *kind)
{
	fprintf(out->file, "<script type=\"application/json\" class=\"%s\">", kind);
	return need(fopencookie(out->file, "w", (cookie_io_functions_t){ .write = write_escaped }));
}

void page_close_data(struct output *out, FILE *data)
{
	fclose(data);
	fputs("</script>\n", out->file);
}

int page_put_data(struct output *out, const char *kind, struct json_object *object)
{
	FILE *data = page_open_data(out, kind);
	int err = hwt_json_write(object, data, true);

	page_close_data(out, data);
	json_object_put(object);
	return err;
}
