#!/bin/sh
# Writes recipe files as a C table. Comments go, and their lines stay, for the numbers in messages.
set -eu

printf '#include "metric/book.h"\n\nconst struct hwt_recipe_file hwt_recipe_files[] = {\n'
for file; do
	printf '\t{ "%s",\n' "${file##*/}"
	sed -e 's/^#.*//' -e 's/[\\"?]/\\&/g' -e 's/.*/"&\\n"/' "$file"
	printf '\t},\n'
done
printf '\t{ NULL },\n};\n'
