#include "core_file.h"

#include "failure.h"
#include "inspect/target.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <sys/stat.h>
#include <unistd.h>

#define DELETED " (deleted)"

/* Memory whose bytes are in the core file. */
struct dumped {
	struct range range;
	uint64_t offset;
};

struct mapped_file {
	char *path; /* by which we read it */
	int descriptor;
};

struct core {
	int descriptor;
	uint64_t size;
	GArray *dumped;    /* sorted by address */
	GArray *named;     /* the mappings that have files, sorted by address */
	GHashTable *files; /* the files that are unchanged, by the process's paths */
};

static size_t read_at(int descriptor, void *into, size_t size, uint64_t offset)
{
	const ssize_t count = pread(descriptor, into, size, (off_t)offset);
	return (size_t)MAX(count, 0);
}

/* A file never stands in for writable memory, which the process may have changed. */
static size_t read_part(const struct image *image, uintptr_t address, void *into, size_t size)
{
	const struct core *core = image->source;
	const struct dumped *dumped = range_find(core->dumped, address);
	if (dumped)
		return read_at(core->descriptor, into, MIN(size, dumped->range.end - address),
		               dumped->offset + (address - dumped->range.start));
	const struct mapping *mapping = image_mapping(image, address);
	const struct mapped_file *file = mapping && !mapping->is_writable
	                                         ? g_hash_table_lookup(core->files, mapping->path)
	                                         : NULL;
	return file ? read_at(file->descriptor, into, MIN(size, mapping->range.end - address),
	                      mapping->offset + (address - mapping->range.start))
	            : 0;
}

static size_t read_memory(const struct image *image, uintptr_t address, void *into, size_t size)
{
	size_t done = 0;
	for (size_t step = 1; done < size && step; done += step)
		step = read_part(image, address + done, (char *)into + done, size - done);
	return done;
}

static void list_used(const struct image *image, struct range range, GArray *ranges)
{
	const struct dumped *dumped =
	        range_find(((const struct core *)image->source)->dumped, range.start);
	if (dumped)
		ranges_extend(ranges,
		              (struct range){range.start, MIN(range.end, dumped->range.end)});
}

static void mapped_file_free(void *data)
{
	struct mapped_file *file = data;
	close(file->descriptor);
	g_free(file->path);
	g_free(file);
}

static void close_core(struct image *image)
{
	struct core *core = image->source;
	close(core->descriptor);
	g_array_unref(core->dumped);
	g_array_unref(core->named);
	g_hash_table_unref(core->files);
	g_free(core);
}

/* The note has a count and a page size, then three words for each mapping, then their paths. */
static void take_files(struct image *image, const char *bytes, size_t size)
{
	uint64_t head[2], row[3];
	if (size < sizeof head)
		return;
	memcpy(head, bytes, sizeof head);
	const char *end = bytes + size, *path = bytes + sizeof head;
	path += MIN(head[0], (size - sizeof head) / sizeof row) * sizeof row;
	for (const char *at = bytes + sizeof head, *rows_end = path;
	     at < rows_end && memchr(path, 0, (size_t)(end - path));
	     at += sizeof row, path += strlen(path) + 1) {
		g_autofree char *plain = g_strndup(
		        path,
		        strlen(path) - (g_str_has_suffix(path, DELETED) ? strlen(DELETED) : 0));
		memcpy(row, at, sizeof row);
		const struct mapping mapping = {{row[0], row[1]},
		                                row[2] * head[1],
		                                g_string_chunk_insert_const(image->texts, plain),
		                                .is_readable = true};
		if (row[0] < row[1])
			g_array_append_val(((struct core *)image->source)->named, mapping);
	}
}

/* The other register sets of a thread follow its NT_PRSTATUS. */
static void take_note(struct image *image, uint32_t type, const char *bytes, size_t size)
{
	GArray *threads = image->threads;
	prstatus_t status;
	prpsinfo_t process;
	if (type == NT_PRSTATUS && size == sizeof status) {
		memcpy(&status, bytes, size);
		struct image_thread thread = {.id = (uint32_t)status.pr_pid};
		registers_take(&thread.registers, type, &status.pr_reg, sizeof status.pr_reg);
		g_array_append_val(threads, thread);
	} else if (type == NT_PRPSINFO && size == sizeof process) {
		memcpy(&process, bytes, size);
		image->pid = image->own_pid = process.pr_pid;
	} else if (type == NT_FILE) {
		take_files(image, bytes, size);
	} else if (type == NT_AUXV) {
		image_take_auxiliary(image, bytes, size);
	} else if (threads->len && type != NT_PRSTATUS) {
		registers_take(
		        &g_array_index(threads, struct image_thread, threads->len - 1).registers,
		        type, bytes, size);
	}
}

static void take_notes(struct image *image, Elf *elf, const GElf_Phdr *segment)
{
	Elf_Data *data = elf_getdata_rawchunk(elf, (int64_t)segment->p_offset, segment->p_filesz,
	                                      ELF_T_NHDR);
	GElf_Nhdr note;
	for (size_t next = 0, name, contents;
	     data && (next = gelf_getnote(data, next, &note, &name, &contents));)
		take_note(image, note.n_type, (const char *)data->d_buf + contents, note.n_descsz);
}

static void take_memory(struct image *image, const GElf_Phdr *segment)
{
	const uint64_t start = segment->p_vaddr, size = MIN(segment->p_filesz, segment->p_memsz);
	const struct mapping mapping = {{start, start + segment->p_memsz},
	                                .path = "",
	                                .is_readable = segment->p_flags & PF_R,
	                                .is_writable = segment->p_flags & PF_W,
	                                .is_executable = segment->p_flags & PF_X};
	if (mapping.range.end <= start)
		return;
	g_array_append_val(image->mappings, mapping);
	if (size)
		g_array_append_vals(((struct core *)image->source)->dumped,
		                    &(struct dumped){{start, start + size}, segment->p_offset}, 1);
}

static bool is_cut_short(const struct image *image, GError **error)
{
	return fail(error,
	            "%s is cut short or damaged. Write it again where there is room, after 'ulimit "
	            "-c unlimited'; systemd-coredump also has limits in coredump.conf",
	            image->title);
}

/* No byte of the file belongs to two segments, so their sum bounds what we may have to copy. */
static bool take_segments(struct image *image, Elf *elf, GError **error)
{
	struct core *core = image->source;
	size_t count = 0;
	uint64_t sum = 0;
	if (elf_getphdrnum(elf, &count) != 0 || !count)
		return is_cut_short(image, error);
	for (size_t i = 0; i < count; i++) {
		GElf_Phdr segment;
		if (!gelf_getphdr(elf, (int)i, &segment) || segment.p_filesz > core->size - sum ||
		    (segment.p_filesz && segment.p_offset > core->size - segment.p_filesz))
			return is_cut_short(image, error);
		sum += segment.p_filesz;
		if (segment.p_type == PT_LOAD)
			take_memory(image, &segment);
		else if (segment.p_type == PT_NOTE)
			take_notes(image, elf, &segment);
	}
	g_array_sort(core->dumped, range_by_start);
	g_array_sort(core->named, range_by_start);
	g_array_sort(image->mappings, range_by_start);
	return (image->threads->len && image->entry) || is_cut_short(image, error);
}

static bool read_headers(struct image *image, GError **error)
{
	const int descriptor = ((struct core *)image->source)->descriptor;
	Elf64_Ehdr head = {0};
	read_at(descriptor, &head, sizeof head, 0);
	if (memcmp(head.e_ident, ELFMAG, SELFMAG) != 0)
		return fail(error,
		            "%s is not a core file. If it is compressed, unpack it first, as "
		            "'coredumpctl dump -o FILE' and apport-unpack do",
		            image->title);
	if (head.e_type != ET_CORE)
		return fail(error,
		            "%s is a program or a library, not a core file; give the id of its "
		            "process, or make a core file with gcore",
		            image->title);
	if (head.e_ident[EI_CLASS] != ELFCLASS64 || head.e_machine != registers_machine)
		return fail(error,
		            "%s is from a 32-bit program or another kind of processor; gclife "
		            "reads only those of the 64-bit processor that it runs on",
		            image->title);
	elf_version(EV_CURRENT);
	Elf *elf = elf_begin(descriptor, ELF_C_READ, NULL);
	const bool succeeded = take_segments(image, elf, error);
	elf_end(elf);
	return succeeded;
}

/* gcore writes no segment for the mappings of files that the process has not changed. */
static void name_mappings(struct image *image)
{
	g_autoptr(GArray) absent = g_array_new(FALSE, FALSE, sizeof(struct mapping));
	FOR_EACH_ITEM (const struct mapping, named, ((struct core *)image->source)->named) {
		struct mapping *mapping =
		        (struct mapping *)image_mapping(image, named->range.start);
		if (mapping) {
			mapping->path = named->path;
			mapping->offset =
			        named->offset - (named->range.start - mapping->range.start);
		} else {
			g_array_append_vals(absent, named, 1);
		}
	}
	g_array_append_vals(image->mappings, absent->data, absent->len);
	g_array_sort(image->mappings, range_by_start);
}

/*
 * A core file has the first page of each program and library, with the headers and the build id.
 * `strip` changes only where the sections are listed, so those fields are not compared.
 */
static bool has_first_page(const struct image *image, const struct mapping *mapping, int file)
{
	union {
		Elf64_Ehdr head;
		char bytes[TARGET_PAGE];
	} pages[2] = {0};
	const struct core *core = image->source;
	const size_t size = read_at(file, &pages[0], sizeof *pages, 0);
	if (!range_find(core->dumped, mapping->range.start) ||
	    !image_read(image, mapping->range.start, &pages[1], sizeof *pages))
		return false;
	pages[0].head.e_shoff = pages[1].head.e_shoff;
	pages[0].head.e_shnum = pages[1].head.e_shnum;
	pages[0].head.e_shstrndx = pages[1].head.e_shstrndx;
	return size >= sizeof(Elf64_Ehdr) && memcmp(&pages[0], &pages[1], size) == 0;
}

/* A core file may name a device or a pipe, which must not be opened. */
static bool open_file(struct image *image, const struct mapping *first, const char *path)
{
	const int descriptor =
	        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	if (descriptor < 0)
		return false;
	if (!has_first_page(image, first, descriptor)) {
		close(descriptor);
		return false;
	}
	const struct mapped_file file = {g_canonicalize_filename(path, NULL), descriptor};
	g_hash_table_insert(((struct core *)image->source)->files, (void *)first->path,
	                    g_memdup2(&file, sizeof file));
	return true;
}

static bool open_files(struct image *image, const char *executable, GError **error)
{
	const struct mapping *code = image_mapping(image, image->entry);
	if (!code || !*code->path)
		return is_cut_short(image, error);
	const char *path = executable ? executable : code->path;
	FOR_EACH_ITEM (const struct mapping, mapping, image->mappings)
		if (*mapping->path && !mapping->offset)
			open_file(image, mapping,
			          mapping->path == code->path ? path : mapping->path);
	if (g_hash_table_contains(((struct core *)image->source)->files, code->path))
		return true;
	if (access(path, R_OK) != 0)
		return fail(error,
		            "cannot read %s: %s. Name the program that %s came from with --exe",
		            path, g_strerror(errno), image->title);
	return fail(error,
	            "%s is not the executable that %s came from. Name that very build of %s with "
	            "--exe",
	            path, image->title, code->path);
}

struct image *core_file_open(const char *path, const char *executable, GError **error)
{
	struct stat status;
	const bool is_other = stat(path, &status) == 0 && !S_ISREG(status.st_mode);
	const int descriptor = is_other ? -1 : open(path, O_RDONLY | O_CLOEXEC);
	if (descriptor < 0 || fstat(descriptor, &status) != 0) {
		fail(error, "%s: %s", path,
		     is_other ? "that is not a regular file, so it is no core file"
		              : g_strerror(errno));
		return NULL;
	}
	const struct core core = {descriptor, (uint64_t)status.st_size,
	                          g_array_new(FALSE, FALSE, sizeof(struct dumped)),
	                          g_array_new(FALSE, FALSE, sizeof(struct mapping)),
	                          g_hash_table_new_full(NULL, NULL, NULL, mapped_file_free)};
	struct image *image = image_new();
	image->title = g_strdup(path);
	image->is_core = true;
	image->read = read_memory;
	image->list_used = list_used;
	image->close = close_core;
	image->source = g_memdup2(&core, sizeof core);
	const bool has_headers = read_headers(image, error);
	if (has_headers)
		name_mappings(image);
	if (!has_headers || !open_files(image, executable, error))
		g_clear_pointer(&image, image_free);
	return image;
}

char *core_file_file(const struct image *image, const struct mapping *mapping)
{
	const struct mapped_file *file =
	        g_hash_table_lookup(((const struct core *)image->source)->files, mapping->path);
	return file ? g_strdup(file->path) : NULL;
}
