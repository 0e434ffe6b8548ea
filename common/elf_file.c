#include "elf_file.h"

#include "kernel.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static size_t read_at(const struct elf_file *file, uint64_t offset, void *bytes, size_t size)
{
	const long count = kernel_call(SYS_pread64, file->descriptor, bytes, size, offset);
	return count > 0 ? (size_t)count : 0;
}

void elf_file_text(const struct elf_file *file, uint64_t offset, char *text, size_t size)
{
	text[read_at(file, offset, text, size - 1)] = '\0';
}

static void read_segments(struct elf_file *file, uint64_t offset, size_t count)
{
	const size_t size = file->is_64_bit ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr);
	count = count < ELF_FILE_SEGMENTS ? count : ELF_FILE_SEGMENTS;
	file->segment_count = read_at(file, offset, file->segments, count * size) / size;
	/* The 32-bit entries are widened in place, so the loop must begin with the last. */
	for (size_t i = file->is_64_bit ? 0 : file->segment_count; i-- > 0;) {
		Elf32_Phdr narrow;
		memcpy(&narrow, (const char *)file->segments + i * size, size);
		file->segments[i] = (Elf64_Phdr){.p_type = narrow.p_type,
		                                 .p_flags = narrow.p_flags,
		                                 .p_offset = narrow.p_offset,
		                                 .p_vaddr = narrow.p_vaddr,
		                                 .p_filesz = narrow.p_filesz};
	}
}

static void read_header(struct elf_file *file)
{
	union {
		Elf32_Ehdr narrow;
		Elf64_Ehdr wide;
	} header = {.wide.e_type = ET_NONE};
	if (read_at(file, 0, &header, sizeof header) != sizeof header ||
	    memcmp(header.wide.e_ident, ELFMAG, SELFMAG) != 0)
		return;
	file->is_elf = true;
	file->is_64_bit = header.wide.e_ident[EI_CLASS] == ELFCLASS64;
	file->machine = header.wide.e_machine;
	if (file->is_64_bit)
		read_segments(file, header.wide.e_phoff, header.wide.e_phnum);
	else
		read_segments(file, header.narrow.e_phoff, header.narrow.e_phnum);
}

bool elf_file_open(struct elf_file *file, const char *path)
{
	memset(file, 0, sizeof *file);
	/* Opening a device or a FIFO could have effects of its own. */
	if (kernel_call(SYS_newfstatat, AT_FDCWD, path, &file->status, 0) != 0 ||
	    !S_ISREG(file->status.st_mode))
		return false;
	file->descriptor =
	        (int)kernel_call(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (file->descriptor >= 0)
		read_header(file);
	return file->descriptor >= 0;
}

void elf_file_close(const struct elf_file *file)
{
	kernel_call(SYS_close, file->descriptor);
}

const Elf64_Phdr *elf_file_segment(const struct elf_file *file, uint32_t type)
{
	for (size_t i = 0; i < file->segment_count; i++)
		if (file->segments[i].p_type == type)
			return &file->segments[i];
	return NULL;
}

static bool next_value(const struct elf_file *file, int64_t tag, size_t *position, uint64_t *value)
{
	const Elf64_Phdr *dynamic = elf_file_segment(file, PT_DYNAMIC);
	const size_t size = file->is_64_bit ? sizeof(Elf64_Dyn) : sizeof(Elf32_Dyn);
	union {
		Elf32_Dyn narrow;
		Elf64_Dyn wide;
	} entry = {.wide.d_tag = DT_NULL};
	while (dynamic && *position < dynamic->p_filesz &&
	       read_at(file, dynamic->p_offset + *position, &entry, size) == size) {
		*position += size;
		const int64_t its_tag = file->is_64_bit ? entry.wide.d_tag : entry.narrow.d_tag;
		*value = file->is_64_bit ? entry.wide.d_un.d_val : entry.narrow.d_un.d_val;
		if (its_tag == tag || its_tag == DT_NULL)
			return its_tag == tag;
	}
	return false;
}

void elf_file_find_names(struct elf_file *file)
{
	uint64_t address, size;
	if (!next_value(file, DT_STRTAB, &(size_t){0}, &address) ||
	    !next_value(file, DT_STRSZ, &(size_t){0}, &size))
		return;
	for (size_t i = 0; i < file->segment_count; i++) {
		const Elf64_Phdr *segment = &file->segments[i];
		if (segment->p_type == PT_LOAD && address - segment->p_vaddr < segment->p_filesz) {
			file->names_offset = segment->p_offset + address - segment->p_vaddr;
			file->names_size = size;
		}
	}
}

bool elf_file_next_name(const struct elf_file *file, int64_t tag, size_t *position,
                        char name[PATH_MAX])
{
	uint64_t offset;
	if (!next_value(file, tag, position, &offset) || offset >= file->names_size)
		return false;
	elf_file_text(file, file->names_offset + offset, name, PATH_MAX);
	return true;
}

/* Looks for `text` followed by a null byte, or with `goes_on` by any other byte. */
static bool search(const struct elf_file *file, uint64_t offset, uint64_t size, const char *text,
                   bool goes_on, struct elf_buffer *buffer)
{
	const size_t length = strlen(text);
	for (const uint64_t end = offset + size; offset + length < end;) {
		const size_t count = read_at(
		        file, offset, buffer->bytes,
		        end - offset < sizeof buffer->bytes ? end - offset : sizeof buffer->bytes);
		if (count <= length)
			return false;
		const char *last = buffer->bytes + count - 1;
		for (const char *at = buffer->bytes;
		     (at = memmem(at, (size_t)(last - at), text, length)); at++)
			if ((at[length] != '\0') == goes_on)
				return true;
		offset += count - length;
	}
	return false;
}

bool elf_file_has_name(const struct elf_file *file, const char *name, struct elf_buffer *buffer)
{
	return search(file, file->names_offset, file->names_size, name, false, buffer);
}

bool elf_file_has_constant(const struct elf_file *file, const char *start,
                           struct elf_buffer *buffer)
{
	for (size_t i = 0; i < file->segment_count; i++) {
		const Elf64_Phdr *segment = &file->segments[i];
		if (segment->p_type == PT_LOAD && !(segment->p_flags & PF_W) &&
		    search(file, segment->p_offset, segment->p_filesz, start, true, buffer))
			return true;
	}
	return false;
}
