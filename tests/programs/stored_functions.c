/*
 * Uses much of the runtime, and then prints each word of its variables that holds the address of
 * its own code. A line has the two addresses as the library's file has them.
 */
#define _GNU_SOURCE 1
#include <gc.h>
#include <gclife-heap.h>
#include <gclife-trace.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

static const ElfW(Phdr) *segment_with(const struct dl_phdr_info *module, ElfW(Word) flag)
{
	const ElfW(Phdr) *segment = module->dlpi_phdr + module->dlpi_phnum - 1;
	while (segment->p_type != PT_LOAD || !(segment->p_flags & flag))
		segment--;
	return segment;
}

static int print_stored(struct dl_phdr_info *module, size_t size, void *unused)
{
	(void)size, (void)unused;
	if (!strstr(module->dlpi_name, "/libgclife.so"))
		return 0;
	const ElfW(Phdr) *code = segment_with(module, PF_X), *data = segment_with(module, PF_W);
	for (ElfW(Addr) at = data->p_vaddr; at + sizeof at <= data->p_vaddr + data->p_memsz;
	     at += sizeof at) {
		const ElfW(Addr) value =
		        *(const ElfW(Addr) *)(module->dlpi_addr + at) - module->dlpi_addr;
		if (value - code->p_vaddr < code->p_memsz)
			printf("%016lx %016lx\n", at, value);
	}
	return 1;
}

int main(void)
{
	GC_INIT();
	gclife_set(GCLIFE_TIME, "*");
	for (int i = 0; i < 100000; i++)
		GC_reachable_here(GC_MALLOC(64));
	return !(gclife_snapshot() && dl_iterate_phdr(print_stored, NULL));
}
