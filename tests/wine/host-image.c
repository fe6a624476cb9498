// SPDX-License-Identifier: MIT
/* Maps hwtally.sys as it is on disk, and binds it to our functions where we have one. */
#include <windows.h>

#include "host.h"

static void bind_imports(char *base, const IMAGE_IMPORT_DESCRIPTOR *library)
{
	const ULONG_PTR *names = (const ULONG_PTR *)(base + library->OriginalFirstThunk);
	void **slots = (void **)(base + library->FirstThunk);

	for (; *names; names++, slots++) {
		void *ours = find_import((char *)((IMAGE_IMPORT_BY_NAME *)(base + *names))->Name);
		DWORD protection;

		if (ours && VirtualProtect(slots, sizeof(*slots), PAGE_READWRITE, &protection))
			*slots = ours;
	}
}

static HMODULE image;

void *load_image(const char *path)
{
	const IMAGE_IMPORT_DESCRIPTOR *library;
	const IMAGE_OPTIONAL_HEADER *header;
	char *base;

	image = LoadLibraryA(path);
	if (!image)
		return NULL;
	base = (char *)image;
	header = &((IMAGE_NT_HEADERS *)(base + ((IMAGE_DOS_HEADER *)base)->e_lfanew))
			  ->OptionalHeader;
	library =
		(void *)(base + header->DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress);
	for (; library->Name; library++)
		bind_imports(base, library);
	if (!trap_cpuid((unsigned char *)base + header->BaseOfCode, header->SizeOfCode))
		return NULL;
	return base + header->AddressOfEntryPoint;
}

void unload_image(void)
{
	FreeLibrary(image);
}
