#include "executable.h"

#include "file_search.h"
#include "libgc_sign.h"

#include <fcntl.h>
#include <gelf.h>
#include <glib.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <unistd.h>

static bool has_interpreter(Elf *elf)
{
	GElf_Phdr segment;
	for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_INTERP)
			return true;
	return false;
}

static bool names_libgc(Elf *elf, Elf_Data *data, size_t names, int tag)
{
	GElf_Dyn entry;
	for (int i = 0; gelf_getdyn(data, i, &entry); i++) {
		const char *name =
		        entry.d_tag == tag ? elf_strptr(elf, names, entry.d_un.d_val) : NULL;
		if (name && g_str_has_prefix(name, "libgc.so"))
			return true;
	}
	return false;
}

static bool contains_libgc(const Elf_Data *constants)
{
	return constants && constants->d_buf &&
	       memmem(constants->d_buf, constants->d_size, LIBGC_SIGN, strlen(LIBGC_SIGN));
}

static enum executable_kind inspect_elf(Elf *elf)
{
	GElf_Ehdr file;
	if (!gelf_getehdr(elf, &file) || file.e_type == ET_REL)
		return EXECUTABLE_OTHER;
	bool needs = false, contains = false;
	GElf_Shdr header;
	for (Elf_Scn *section = NULL;
	     (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);) {
		const bool is_dynamic = header.sh_type == SHT_DYNAMIC;
		if (!is_dynamic &&
		    (header.sh_flags & (SHF_ALLOC | SHF_WRITE | SHF_EXECINSTR)) != SHF_ALLOC)
			continue;
		Elf_Data *data = elf_getdata(section, NULL);
		if (is_dynamic && names_libgc(elf, data, header.sh_link, DT_SONAME))
			return EXECUTABLE_OTHER;
		needs |= is_dynamic && names_libgc(elf, data, header.sh_link, DT_NEEDED);
		contains |= contains_libgc(data);
	}
	return contains                ? EXECUTABLE_OWN_LIBGC
	       : !has_interpreter(elf) ? EXECUTABLE_STATIC
	       : needs                 ? EXECUTABLE_WITH_LIBGC
	                               : EXECUTABLE_WITHOUT_LIBGC;
}

enum executable_kind executable_inspect(const char *path)
{
	struct stat status;
	if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
		return EXECUTABLE_OTHER;
	if ((status.st_mode & S_ISUID && status.st_uid != getuid()) ||
	    (status.st_mode & S_ISGID && status.st_gid != getgid()))
		return EXECUTABLE_PRIVILEGED;
	int file = open(path, O_RDONLY | O_CLOEXEC);
	if (file < 0)
		return EXECUTABLE_OTHER;
	elf_version(EV_CURRENT);
	Elf *elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
	enum executable_kind kind = inspect_elf(elf);
	elf_end(elf);
	close(file);
	return kind;
}

const char *executable_language(const char *path)
{
	static const char *const signs[][2] = {{"crystal", "__crystal_"},
	                                       {"v", "V panic: "},
	                                       {"nim", "fatal.nim"},
	                                       {"c++", "libstdc++.so"}};
	for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
		if (file_contains(path, signs[i][1]))
			return signs[i][0];
	return "cc";
}
