/*
 * Finds the procedure and the line at an address in compiled Scheme.
 *
 * Guile compiles to an ELF image, which has a symbol table and a DWARF line table. It keeps the
 * whole image in memory and never unloads it. The tables are read from there and not from a .go
 * file, because code that `compile` makes has no file, and Guile overwrites the files in its cache.
 */
#include "guile.h"
#include "line_table.h"

#include <elf.h>

/* The sections of an image. Their addresses are 0 if it lacks them. */
struct section {
	uintptr_t address, size;
};

struct guile_image {
	struct guile_image *next;
	uintptr_t start, end;
	struct section text, names;
	const Elf64_Sym *symbols; /* in the order of their addresses, which start at `text` */
	size_t symbol_count;
	bool *is_users; /* for each file of `lines`, from 1 */
	bool has_users;
	struct line_table lines; /* whose addresses start at `start` */
};

/*
 * Whether a file is one of Guile's own modules. Their names are relative to the load path, where a
 * file of the user's with one of these names would hide Guile's.
 */
static bool is_guiles(const char *file)
{
	/* clang-format off */
	static const char *const prefixes[] = {
	        "ice-9/", "srfi/", "rnrs/", "rnrs.", "oop/goops", "statprof.", "texinfo/", "texinfo.",
	        "system/base/", "system/repl/", "system/vm/", "system/foreign", "system/syntax.",
	        "system/xref.", "language/brainfuck/", "language/bytecode", "language/cps",
	        "language/ecmascript/", "language/elisp/", "language/scheme/", "language/tree-il",
	        "language/value/", "language/wisp", "scheme/base.", "scheme/char.", "scheme/eval.",
	        "scheme/file.", "scheme/inexact.", "scheme/lazy.", "scheme/load.",
	        "scheme/process-context.", "scheme/r5rs.", "scheme/repl.", "scheme/time.", "scheme/write.",
	        "sxml/apply-templates.", "sxml/fold.", "sxml/match.", "sxml/simple.", "sxml/ssax",
	        "sxml/sxml-match.", "sxml/transform.", "sxml/upstream/", "sxml/xpath.", "web/client.",
	        "web/http.", "web/request.", "web/response.", "web/server.", "web/server/http.", "web/uri.",
	        "scripts/compile."};
	/* clang-format on */
	for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
		if (*file == *prefixes[i] && has_prefix(file, prefixes[i]))
			return true;
	return false;
}

/* Returns zeroed memory that is never freed, or null. A program may load many small images. */
static void *keep(const struct reader *reader, size_t size)
{
	enum { CHUNK = 1 << 20, LARGEST = 1 << 30 };
	struct guile *guile = guile_state(reader);
	if (size > LARGEST)
		return NULL;
	size = (size + GUILE_WORD) & -(size_t)GUILE_WORD;
	if (size > (size_t)(guile->spare_end - guile->spare)) {
		char *chunk = reader->target->reserve(reader->target, size + CHUNK);
		if (!chunk)
			return NULL;
		guile->spare = chunk;
		guile->spare_end = chunk + size + CHUNK;
	}
	guile->spare += size;
	return guile->spare - size;
}

static const void *copy_of(const struct reader *reader, struct section section)
{
	void *copy = section.address ? keep(reader, section.size) : NULL;
	return copy && reader->target->read(reader->target, section.address, copy, section.size)
	               ? copy
	               : NULL;
}

static bool read_header(const struct reader *reader, uintptr_t start, Elf64_Ehdr *header)
{
	return reader->target->read(reader->target, start, header, sizeof *header) &&
	       memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 &&
	       header->e_ident[EI_CLASS] == ELFCLASS64 &&
	       header->e_ident[EI_OSABI] == ELFOSABI_STANDALONE;
}

/* An image's table of sections, and the names that the table refers to. */
struct sections {
	Elf64_Shdr all[64];
	size_t count;
	char names[1024];
};

static bool read_sections(const struct reader *reader, uintptr_t start, struct sections *sections)
{
	const struct target *target = reader->target;
	Elf64_Ehdr header;
	memset(sections, 0, sizeof *sections);
	if (!read_header(reader, start, &header) || header.e_shstrndx >= header.e_shnum ||
	    header.e_shnum > sizeof sections->all / sizeof *sections->all ||
	    !target->read(target, start + header.e_shoff, sections->all,
	                  header.e_shnum * sizeof *sections->all))
		return false;
	const Elf64_Shdr *names = &sections->all[header.e_shstrndx];
	sections->count = header.e_shnum;
	return names->sh_size < sizeof sections->names &&
	       target->read(target, start + names->sh_offset, sections->names, names->sh_size);
}

static struct section section_named(const struct guile_image *image,
                                    const struct sections *sections, const char *name)
{
	const uintptr_t size = image->end - image->start;
	for (const Elf64_Shdr *each = sections->all; each < sections->all + sections->count; each++)
		if (each->sh_name < sizeof sections->names &&
		    strcmp(sections->names + each->sh_name, name) == 0 && each->sh_offset <= size &&
		    each->sh_size <= size - each->sh_offset)
			return (struct section){image->start + each->sh_offset, each->sh_size};
	return (struct section){0};
}

/* Returns null for code that was compiled from data, and not read from a file. */
static const char *file_numbered(const struct line_table *table, uint32_t number)
{
	const char *file = number - 1 < table->file_count ? table->files[number - 1] : NULL;
	return file && !strstr(file, "unknown file") ? file : NULL;
}

static void read_lines(const struct reader *reader, struct guile_image *image,
                       struct section section)
{
	struct line_table *table = &image->lines;
	const uint8_t *bytes = copy_of(reader, section);
	if (!bytes || !line_table_read(bytes, section.size, table))
		return;
	table->rows = keep(reader, table->row_count * sizeof *table->rows);
	table->files = keep(reader, table->file_count * sizeof *table->files);
	image->is_users = keep(reader, table->file_count + 1);
	if (!table->rows || !table->files || !image->is_users ||
	    !line_table_read(bytes, section.size, table))
		*table = (struct line_table){0};
	for (uint32_t i = 1; i <= table->file_count; i++) {
		image->is_users[i] = file_numbered(table, i) && !is_guiles(file_numbered(table, i));
		image->has_users |= image->is_users[i];
	}
}

static const struct guile_image *add_image(const struct reader *reader, uintptr_t start,
                                           uintptr_t end)
{
	static struct sections sections;
	struct guile_image *image =
	        read_sections(reader, start, &sections) ? keep(reader, sizeof *image) : NULL;
	if (!image)
		return NULL;
	*image = (struct guile_image){
	        .next = guile_state(reader)->images, .start = start, .end = end};
	image->text = section_named(image, &sections, ".rtl-text");
	image->names = section_named(image, &sections, ".strtab");
	const struct section symbols = section_named(image, &sections, ".symtab");
	image->symbols = copy_of(reader, symbols);
	image->symbol_count = image->symbols ? symbols.size / sizeof *image->symbols : 0;
	read_lines(reader, image, section_named(image, &sections, ".debug_line"));
	return guile_state(reader)->images = image;
}

/* libguile lists its images in an array that is sorted by address. Garbage follows the last one. */
struct listed_image {
	uintptr_t start, end, frame_maps;
};

/* The array's capacity is 16 times a power of two, and lies in a variable near its address. */
static bool is_image_table(struct reader *reader, const uintptr_t *words,
                           __attribute__((unused)) uintptr_t data)
{
	bool has_capacity = false;
	for (int i = -2; i <= 2; i++)
		has_capacity |= words[i] >= 16 && !(words[i] >> 24) && !(words[i] & (words[i] - 1));
	struct listed_image first;
	return has_capacity && reader->target->read(reader->target, *words, &first, sizeof first) &&
	       first.start < first.frame_maps && first.frame_maps < first.end &&
	       read_header(reader, first.start, &(Elf64_Ehdr){0});
}

static const struct guile_image *image_at(struct reader *reader, uintptr_t address)
{
	enum { AT_ONCE = 16 };
	struct guile *guile = guile_state(reader);
	for (const struct guile_image *image = guile->images; image; image = image->next)
		if (address >= image->start && address < image->end)
			return image;
	if (!guile->image_table &&
	    !(guile->image_table = guile_find_static(reader, 0, is_image_table, 0)))
		return NULL;
	struct listed_image listed[AT_ONCE];
	for (uintptr_t at = reader_word(reader, guile->image_table, 0), previous = 1;
	     reader->target->read(reader->target, at, listed, sizeof listed); at += sizeof listed)
		for (const struct listed_image *each = listed; each < listed + AT_ONCE; each++) {
			if (each->start < previous || each->start > address)
				return NULL;
			if (address < each->end)
				return add_image(reader, each->start, each->end);
			previous = each->start;
		}
	return NULL;
}

static const Elf64_Sym *symbol_at(const struct guile_image *image, uintptr_t offset)
{
	size_t low = 0, high = image->symbol_count;
	while (low < high) {
		const Elf64_Sym *middle = &image->symbols[low + (high - low) / 2];
		if (offset < middle->st_value)
			high = (size_t)(middle - image->symbols);
		else if (offset - middle->st_value >= middle->st_size)
			low = (size_t)(middle - image->symbols) + 1;
		else
			return middle;
	}
	return NULL;
}

static bool is_users(const struct guile_image *image, const struct line_row *row)
{
	return row->file <= image->lines.file_count && image->is_users[row->file];
}

/*
 * Returns the row for an offset in the procedure from `start` to `end`, or null. Guile's macros and
 * small procedures are inlined into the user's, with their own lines. The nearest line of the
 * user's then stands in for those.
 */
static const struct line_row *row_at(const struct guile_image *image, uintptr_t offset,
                                     uintptr_t start, uintptr_t end)
{
	const struct line_table *table = &image->lines;
	const struct line_row *found = line_table_find(table, offset);
	if (!found || !image->has_users)
		return found;
	/* A procedure's first line has no row if the previous procedure ended on that line. */
	for (const struct line_row *row = found;; row--) {
		if (is_users(image, row))
			return row;
		if (row->offset <= start || row == table->rows)
			break;
	}
	for (const struct line_row *row = found + 1;
	     row < table->rows + table->row_count && row->offset < end; row++)
		if (is_users(image, row))
			return row;
	return found;
}

/* A procedure without lines is Guile's if its image begins with Guile's code. */
static bool is_guiles_image(const struct line_table *table)
{
	return table->file_count && is_guiles(table->files[0]);
}

uintptr_t guile_place_of(struct reader *reader, uintptr_t address, struct source_place *place)
{
	const struct guile_image *image =
	        guile_contains(reader, address) ? NULL : image_at(reader, address);
	const Elf64_Sym *symbol = image ? symbol_at(image, address - image->text.address) : NULL;
	if (!symbol)
		return 0;
	const uintptr_t start = image->text.address + symbol->st_value - image->start;
	const struct line_row *row =
	        row_at(image, address - image->start, start, start + symbol->st_size);
	const char *file = row ? file_numbered(&image->lines, row->file) : NULL;
	const char *name = symbol->st_name && symbol->st_name < image->names.size
	                           ? reader_string(reader, image->names.address + symbol->st_name)
	                           : NULL;
	place->function = name && *name ? name : NULL;
	place->file = file ? reader->target->intern(reader->target, file) : NULL;
	place->line = file ? row->line : 0;
	place->is_library = file ? !is_users(image, row) : is_guiles_image(&image->lines);
	return image->start + start;
}
