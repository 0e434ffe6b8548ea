#include "program.h"

#include "elf_file.h"
#include "kernel.h"
#include "libgc_sign.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define USUAL_FOLDERS "/lib:/usr/local/lib:/usr/lib:/usr/lib32:/usr/lib/i386-linux-gnu"

enum { MOST_SCRIPTS = 5, SCRIPT_LINE = 256, MOST_LIBRARIES = 256, DEEPEST_LIBRARY = 8 };

/* The header of the module that this code is in, which the link editor defines. */
/* NOLINTNEXTLINE(*-reserved-identifier, cert-dcl*) */
extern const Elf64_Ehdr __ehdr_start __attribute__((visibility("hidden")));

/* The state of one inspection. It is mapped, because it is too large for the caller's stack. */
struct inspection {
	struct program *program;
	const struct program_start *start;
	const struct program_runtime *runtime;
	char path[PATH_MAX];
	struct elf_file loader, runtime_file;
	struct elf_file
	        files[DEEPEST_LIBRARY]; /* the program, a library that it needs, and so on */
	char name[PATH_MAX], folders[PATH_MAX], origin[PATH_MAX];
	size_t seen_count;
	ino_t seen[MOST_LIBRARIES];
	struct elf_buffer buffer;
};

static bool begins_with(const char *text, const char *start)
{
	return strncmp(text, start, strlen(start)) == 0;
}

static bool is_executable(const char *path)
{
	struct stat status;
	return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

/* Finding the file that the kernel will run */

/*
 * Joins the first folder of a list with `name`. Returns the rest of the list, or null at its end.
 */
static const char *join_first(char path[PATH_MAX], const char *folders, const char *origin,
                              const char *name)
{
	const char *end = strchrnul(folders, ':');
	const size_t skipped = !origin                             ? 0
	                       : begins_with(folders, "$ORIGIN")   ? strlen("$ORIGIN")
	                       : begins_with(folders, "${ORIGIN}") ? strlen("${ORIGIN}")
	                                                           : 0;
	if (snprintf(path, PATH_MAX, "%s%.*s%s%s", skipped ? origin : "",
	             (int)(end - folders - (ptrdiff_t)skipped), folders + skipped,
	             end > folders ? "/" : "", name) >= PATH_MAX)
		*path = '\0';
	return *end ? end + 1 : NULL;
}

static void find_file(char path[PATH_MAX], const struct program_start *start)
{
	if (start->searches_path && !strchr(start->file, '/')) {
		const char *variable = getenv("PATH"),
		           *folders = variable ? variable : "/bin:/usr/bin";
		do
			folders = join_first(path, folders, NULL, start->file);
		while (folders && !is_executable(path));
	} else if (start->folder && *start->folder >= 0 && *start->file != '/') {
		(void)snprintf(path, PATH_MAX, "/proc/self/fd/%d%s%s", *start->folder,
		               *start->file ? "/" : "", start->file);
	} else {
		(void)snprintf(path, PATH_MAX, "%s", start->file);
	}
}

/* Follows the #! lines of scripts. A text file without one is run by /bin/sh. */
static bool open_program(struct inspection *in)
{
	struct elf_file *file = in->files;
	for (int scripts = 0; scripts <= MOST_SCRIPTS && elf_file_open(file, in->path); scripts++) {
		if (file->is_elf)
			return true;
		char line[SCRIPT_LINE];
		elf_file_text(file, 0, line, sizeof line);
		elf_file_close(file);
		const char *word =
		        begins_with(line, "#!") ? line + 2 + strspn(line + 2, " \t") : "/bin/sh";
		*(char *)mempcpy(in->path, word, strcspn(word, " \t\n")) = '\0';
	}
	return false;
}

/* Finding its libraries */

static const char *folder_of(struct inspection *in, const struct elf_file *file)
{
	char link[sizeof "/proc/self/fd/" + 3 * sizeof(int)];
	(void)snprintf(link, sizeof link, "/proc/self/fd/%d", file->descriptor);
	const ssize_t length = readlink(link, in->origin, sizeof in->origin);
	char *slash = length > 0 ? memrchr(in->origin, '/', (size_t)length) : NULL;
	*(slash ? slash : in->origin) = '\0';
	return in->origin;
}

/* Searches the folders for `in->name`. As a loader does, it skips files for other machines. */
static bool open_in(struct inspection *in, struct elf_file *library, const char *folders,
                    const char *origin)
{
	while (folders) {
		folders = join_first(in->path, folders, origin, in->name);
		if (!elf_file_open(library, in->path))
			continue;
		if (library->machine == in->files->machine &&
		    library->is_64_bit == in->files->is_64_bit) {
			elf_file_find_names(library);
			return true;
		}
		elf_file_close(library);
	}
	return false;
}

static bool open_by_tag(struct inspection *in, struct elf_file *library,
                        const struct elf_file *user, int64_t tag)
{
	return elf_file_next_name(user, tag, &(size_t){0}, in->folders) &&
	       open_in(in, library, in->folders, folder_of(in, user));
}

static const char *library_path(const struct program_start *start)
{
	for (char *const *entry = start->environment; entry && *entry; entry++)
		if (begins_with(*entry, "LD_LIBRARY_PATH="))
			return strchr(*entry, '=') + 1;
	return NULL;
}

/* Opens the library `in->name`, which `user` needs, in the element of `files` after `user`. */
static bool open_library(struct inspection *in, struct elf_file *user)
{
	struct elf_file *library = user + 1;
	if (strchr(in->name, '/'))
		return open_in(in, library, "", NULL);
	return open_by_tag(in, library, user, DT_RPATH) ||
	       open_by_tag(in, library, in->files, DT_RPATH) ||
	       open_in(in, library, library_path(in->start), NULL) ||
	       open_by_tag(in, library, user, DT_RUNPATH) ||
	       (in->loader.is_elf && open_in(in, library, folder_of(in, &in->loader), NULL)) ||
	       open_in(in, library, USUAL_FOLDERS, NULL);
}

/* What the program and its libraries may do */

static bool is_part_of_libc(const char *name)
{
	static const char *const parts[] = {"libc.",  "libm.",    "libpthread.", "libdl.",
	                                    "librt.", "libutil.", "ld-"};
	for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
		if (begins_with(name, parts[i]))
			return true;
	return false;
}

static bool imports_starter(struct inspection *in, const struct elf_file *file)
{
	static const char *const starters[] = {
	        "execl",    "execle",      "execlp",       "execv",  "execve", "execvp", "execvpe",
	        "execveat", "posix_spawn", "posix_spawnp", "system", "popen",  "wordexp"};
	for (size_t i = 0; i < sizeof starters / sizeof *starters; i++)
		if (elf_file_has_name(file, starters[i], &in->buffer))
			return true;
	return false;
}

static bool is_first_visit(struct inspection *in, const struct elf_file *file)
{
	for (size_t i = 0; i < in->seen_count; i++)
		if (in->seen[i] == file->status.st_ino)
			return false;
	if (in->seen_count == MOST_LIBRARIES)
		return false;
	in->seen[in->seen_count++] = file->status.st_ino;
	return true;
}

/* Searches a file and its libraries. One that cannot be found is assumed to start programs. */
/* NOLINTNEXTLINE(misc-no-recursion): DEEPEST_LIBRARY bounds it */
static void survey(struct inspection *in, struct elf_file *file)
{
	struct program *program = in->program;
	program->has_libgc =
	        program->has_libgc || elf_file_has_constant(file, LIBGC_SIGN, &in->buffer);
	program->starts_others = program->starts_others || imports_starter(in, file);
	for (size_t position = 0; elf_file_next_name(file, DT_NEEDED, &position, in->name);) {
		if (begins_with(basename(in->name), "libgc.so")) {
			program->has_libgc = true;
		} else if (is_part_of_libc(basename(in->name))) {
			continue;
		} else if (file + 1 < in->files + DEEPEST_LIBRARY && open_library(in, file)) {
			if (is_first_visit(in, file + 1))
				survey(in, file + 1);
			elf_file_close(file + 1);
		} else {
			program->starts_others = true;
		}
	}
}

/* Whether the program can load the runtime */

/* The runtime's string table names each version of glibc's symbols that the runtime needs. */
static bool lacks_a_version(struct inspection *in, const struct elf_file *libc)
{
	struct elf_file *runtime = &in->runtime_file;
	if (!elf_file_open(runtime, in->runtime->path))
		return false;
	elf_file_find_names(runtime);
	bool lacks = false;
	for (uint64_t at = 0; at < runtime->names_size && !lacks; at += strlen(in->name) + 1) {
		elf_file_text(runtime, runtime->names_offset + at, in->name, NAME_MAX);
		lacks = begins_with(in->name, "GLIBC_") &&
		        !elf_file_has_name(libc, in->name, &in->buffer);
	}
	elf_file_close(runtime);
	return lacks;
}

static enum program_kind judge_loader(struct inspection *in)
{
	elf_file_find_names(&in->loader);
	if (!elf_file_has_name(&in->loader, "GLIBC_PRIVATE", &in->buffer))
		return PROGRAM_OTHER_LIBC;
	memcpy(in->name, "libc.so.6", sizeof "libc.so.6");
	if (!open_library(in, in->files))
		return PROGRAM_TRACEABLE;
	const bool is_old = lacks_a_version(in, in->files + 1);
	elf_file_close(in->files + 1);
	return is_old ? PROGRAM_OLD_GLIBC : PROGRAM_TRACEABLE;
}

/* A file that names no loader is a static program, or a library that a compiler has just linked. */
static enum program_kind judge_without_loader(struct inspection *in)
{
	enum program_kind kind = PROGRAM_STATIC;
	for (size_t position = 0; elf_file_next_name(in->files, DT_NEEDED, &position, in->name);) {
		if (strcmp(in->name, "libc.so") == 0 || begins_with(in->name, "libc.musl"))
			return PROGRAM_OTHER_LIBC;
		kind = PROGRAM_TRACEABLE;
	}
	return kind;
}

/* A loader that is run as a command runs the first of its arguments that is an ELF file. */
static void open_loaded_program(struct inspection *in)
{
	in->loader = in->files[0];
	char *const *word = in->start->arguments;
	while (word && *word && *++word) {
		if (!elf_file_open(in->files, *word))
			continue;
		if (in->files->is_elf) {
			(void)snprintf(in->program->name, PROGRAM_NAME_SIZE, "%s", *word);
			return;
		}
		elf_file_close(in->files);
	}
	in->files[0] = (struct elf_file){
	        .descriptor = -1, .machine = in->loader.machine, .is_64_bit = in->loader.is_64_bit};
}

/* Returns false if the program's loader is missing. `in->name` then holds the loader's path. */
static bool open_loader(struct inspection *in)
{
	const Elf64_Phdr *segment = elf_file_segment(in->files, PT_INTERP);
	if (segment) {
		elf_file_text(in->files, segment->p_offset, in->name, sizeof in->name);
		const bool is_open = elf_file_open(&in->loader, in->name);
		if (is_open && !in->loader.is_elf)
			elf_file_close(&in->loader);
		return in->loader.is_elf;
	}
	elf_file_find_names(in->files);
	if (elf_file_has_name(in->files, "_dl_debug_state", &in->buffer))
		open_loaded_program(in);
	return true;
}

static bool gains_privileges(const struct elf_file *file)
{
	const struct stat *status = &file->status;
	struct statvfs disk;
	return ((status->st_mode & S_ISUID && status->st_uid != getuid()) ||
	        (status->st_mode & S_ISGID && status->st_gid != getgid())) &&
	       kernel_call(SYS_prctl, PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) != 1 &&
	       !(fstatvfs(file->descriptor, &disk) == 0 && disk.f_flag & ST_NOSUID);
}

static bool has_our_loader(const struct inspection *in)
{
	return in->loader.is_elf && in->loader.status.st_dev == in->runtime->loader_device &&
	       in->loader.status.st_ino == in->runtime->loader_inode;
}

static enum program_kind judge(struct inspection *in, bool lacks_loader)
{
	const struct elf_file *file = in->files;
	if (!file->is_64_bit)
		return PROGRAM_32_BIT;
	if (file->machine != __ehdr_start.e_machine)
		return PROGRAM_OTHER_MACHINE;
	if (lacks_loader)
		return begins_with(basename(in->name), "ld-linux") ? PROGRAM_TRACEABLE
		                                                   : PROGRAM_OTHER_LIBC;
	if (has_our_loader(in))
		return PROGRAM_TRACEABLE;
	elf_file_find_names(in->files);
	return in->loader.is_elf ? judge_loader(in) : judge_without_loader(in);
}

static void inspect(struct inspection *in)
{
	struct program *program = in->program;
	find_file(in->path, in->start);
	const bool may_execute = is_executable(in->path);
	if (!open_program(in))
		return;
	*(char *)mempcpy(program->name, in->path, strnlen(in->path, PROGRAM_NAME_SIZE - 1)) = '\0';
	const bool is_privileged = gains_privileges(in->files), lacks_loader = !open_loader(in);
	program->kind = judge(in, lacks_loader);
	if (program->kind == PROGRAM_TRACEABLE && is_privileged)
		program->kind = PROGRAM_PRIVILEGED;
	/* An emulator may find the loader of another processor's program elsewhere. */
	program->can_run = may_execute && (!lacks_loader || program->kind == PROGRAM_OTHER_MACHINE);
	if (program->kind != PROGRAM_TRACEABLE && program->can_run) {
		elf_file_find_names(in->files);
		survey(in, in->files);
		program->starts_others |= !in->loader.is_elf && !lacks_loader;
	}
	if (in->loader.is_elf)
		elf_file_close(&in->loader);
	elf_file_close(in->files);
}

void program_inspect(struct program *program, const struct program_start *start,
                     const struct program_runtime *runtime)
{
	const int error = errno;
	*program = (struct program){.kind = PROGRAM_UNKNOWN};
	struct inspection *in =
	        (void *)kernel_call(SYS_mmap, NULL, sizeof *in, PROT_READ | PROT_WRITE,
	                            MAP_PRIVATE | MAP_ANONYMOUS, -1L, 0L);
	if (in != MAP_FAILED) {
		in->program = program;
		in->start = start;
		in->runtime = runtime;
		if (start->file)
			inspect(in);
		kernel_call(SYS_munmap, in, sizeof *in);
	}
	errno = error;
}

struct program_runtime program_runtime_at(const char *path)
{
	Dl_info loader;
	struct stat status;
	if (!dladdr((void *)getauxval(AT_BASE), &loader) || stat(loader.dli_fname, &status) != 0)
		return (struct program_runtime){.path = path};
	return (struct program_runtime){path, status.st_dev, status.st_ino};
}

const char *program_obstacle(enum program_kind kind)
{
	static const char *const obstacles[PROGRAM_KINDS] = {
	        [PROGRAM_OTHER_LIBC] = "uses a C library other than glibc, such as musl",
	        [PROGRAM_32_BIT] = "is a 32-bit program",
	        [PROGRAM_OTHER_MACHINE] = "is built for another processor",
	        [PROGRAM_OLD_GLIBC] = "has a glibc of its own that is older than gclife's",
	        [PROGRAM_STATIC] = "is linked statically",
	        [PROGRAM_PRIVILEGED] = "is setuid or setgid",
	};
	return obstacles[kind];
}
