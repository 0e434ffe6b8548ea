/*
 * Reads what the dynamic loader needs of an ELF file, of either word size.
 *
 * The hooks on exec use this, so it allocates nothing, takes no lock, and makes only raw system
 * calls. It maps no file, because a mapping faults if the file is cut short.
 */
#ifndef GCLIFE_ELF_FILE_H
#define GCLIFE_ELF_FILE_H

#include <elf.h>
#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/stat.h>

enum { ELF_FILE_SEGMENTS = 32 };

struct elf_file {
	int descriptor;
	struct stat status;
	/* The rest is zero for a file that is not ELF. */
	bool is_elf, is_64_bit;
	uint16_t machine;
	size_t segment_count;
	Elf64_Phdr segments[ELF_FILE_SEGMENTS];
	uint64_t names_offset, names_size; /* the dynamic string table */
};

/* Memory that the searches read the file into, a part at a time. */
struct elf_buffer {
	char bytes[64 * 1024];
};

/* Opens any readable regular file, ELF or not. Close it only if this succeeds. */
bool elf_file_open(struct elf_file *file, const char *path);
void elf_file_close(const struct elf_file *file);
/* Reads at most `size` - 1 bytes, and ends them with a null byte. */
void elf_file_text(const struct elf_file *file, uint64_t offset, char *text, size_t size);

/* Returns the first segment of that type, or null. */
const Elf64_Phdr *elf_file_segment(const struct elf_file *file, uint32_t type);
/* Locates the dynamic string table, which the next two functions need. */
void elf_file_find_names(struct elf_file *file);
/*
 * Reads the name that the next dynamic entry with this tag refers to. `*position` begins at 0, and
 * moves past that entry. Returns false if there are no more such entries.
 */
bool elf_file_next_name(const struct elf_file *file, int64_t tag, size_t *position,
                        char name[PATH_MAX]);
/* Whether a string of the dynamic string table ends in `name`. Linkers merge common endings. */
bool elf_file_has_name(const struct elf_file *file, const char *name, struct elf_buffer *buffer);
/* Whether a read-only segment holds `start`, followed by at least one byte that is not null. */
bool elf_file_has_constant(const struct elf_file *file, const char *start,
                           struct elf_buffer *buffer);

#endif
