#include "modules.h"

#include <elf.h>

enum { MOST_SEGMENTS = 64, LONGEST_NOTES = 1024, NOTE_ALIGNMENT = 4 };

static size_t padded(size_t size)
{
	return (size + NOTE_ALIGNMENT - 1) / NOTE_ALIGNMENT * NOTE_ALIGNMENT;
}

static void find_build_id(struct image *image, struct range notes, struct loaded_module *module)
{
	uint8_t bytes[LONGEST_NOTES];
	const size_t size =
	        image->read(image, notes.start, bytes, MIN(notes.end - notes.start, sizeof bytes));
	Elf64_Nhdr note;
	for (size_t at = 0; at + sizeof note <= size; at += padded(note.n_descsz)) {
		memcpy(&note, bytes + at, sizeof note);
		at += sizeof note + padded(note.n_namesz);
		if (note.n_type != NT_GNU_BUILD_ID || note.n_namesz != sizeof ELF_NOTE_GNU ||
		    at + note.n_descsz > size)
			continue;
		g_autoptr(GString) text = g_string_new(NULL);
		for (size_t i = 0; i < note.n_descsz; i++)
			g_string_append_printf(text, "%02x", bytes[at + i]);
		module->build_id = g_string_chunk_insert_const(image->texts, text->str);
	}
}

/* Returns false if the file is only mapped for reading, as by a debugger, and not loaded. */
static bool take_segments(struct image *image, const Elf64_Phdr *segments,
                          struct loaded_module *module)
{
	size_t writable = 0;
	for (size_t i = 0; i < module->inspected.segment_count; i++) {
		const Elf64_Phdr *segment = &segments[i];
		if (segment->p_type == PT_LOAD && !segment->p_offset)
			module->inspected.bias = module->range.start - segment->p_vaddr;
	}
	for (size_t i = 0; i < module->inspected.segment_count; i++) {
		const Elf64_Phdr *segment = &segments[i];
		const uint64_t start = module->inspected.bias + segment->p_vaddr;
		const struct range range = {start, start + segment->p_memsz};
		if (segment->p_type == PT_DYNAMIC)
			module->inspected.dynamic = start;
		if (segment->p_type == PT_NOTE)
			find_build_id(image, range, module);
		if (segment->p_type != PT_LOAD || range.end <= start)
			continue;
		if (!image_mapping(image, start) || !image_mapping(image, range.end - 1))
			return false;
		module->range.end = MAX(module->range.end, range.end);
		if (segment->p_flags & PF_W && writable < MOST_DATA_SEGMENTS)
			module->data[writable++] = range;
	}
	return module->range.end > module->first.range.end;
}

static bool read_module(struct image *image, const struct mapping *first,
                        struct loaded_module *module)
{
	Elf64_Ehdr head;
	Elf64_Phdr segments[MOST_SEGMENTS];
	const uint64_t start = first->range.start;
	if (!image_read(image, start, &head, sizeof head) ||
	    memcmp(head.e_ident, ELFMAG, SELFMAG) != 0 || head.e_ident[EI_CLASS] != ELFCLASS64 ||
	    head.e_machine != registers_machine || head.e_phnum > MOST_SEGMENTS ||
	    !image_read(image, start + head.e_phoff, segments, head.e_phnum * sizeof *segments))
		return false;
	*module = (struct loaded_module){
	        .range = {start, start},
	        .inspected = {.segments = start + head.e_phoff, .segment_count = head.e_phnum},
	        .first = *first,
	        .build_id = ""};
	return take_segments(image, segments, module);
}

/* A program may be started by naming it to the loader, whose entry point the process then has. */
static bool is_program(const struct image *image, const GArray *modules,
                       const struct loaded_module *module)
{
	const struct mapping *started = image_mapping(image, image->entry);
	if (!started || !g_str_has_prefix(basename(started->path), "ld-"))
		return range_contains(module->range, image->entry);
	return !strstr(basename(module->first.path), ".so") &&
	       (!modules->len ||
	        strstr(basename(g_array_index(modules, struct loaded_module, 0).first.path),
	               ".so"));
}

/* Only private mappings of files are read, since reading a device's memory may have effects. */
GArray *modules_find(struct image *image)
{
	GArray *modules = g_array_new(FALSE, FALSE, sizeof(struct loaded_module));
	uint64_t covered = 0;
	FOR_EACH_ITEM (const struct mapping, mapping, image->mappings) {
		struct loaded_module module;
		if (!*mapping->path || mapping->offset || mapping->is_shared ||
		    mapping->range.start < covered || !read_module(image, mapping, &module))
			continue;
		covered = module.range.end;
		g_array_insert_val(modules, is_program(image, modules, &module) ? 0 : modules->len,
		                   module);
	}
	return modules;
}

const struct loaded_module *modules_at(const GArray *modules, uintptr_t address)
{
	FOR_EACH_ITEM (const struct loaded_module, module, modules)
		if (range_contains(module->range, address))
			return module;
	return NULL;
}

bool module_is_named(const struct loaded_module *module, const char *const *starts)
{
	while (*starts && !g_str_has_prefix(basename(module->first.path), *starts))
		starts++;
	return *starts;
}

void module_add_data(const struct loaded_module *module, GArray *ranges)
{
	for (size_t i = 0; i < MOST_DATA_SEGMENTS; i++)
		ranges_extend(ranges, module->data[i]);
}
