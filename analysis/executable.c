#include "executable.h"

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

static bool needs_libgc(Elf *elf, Elf_Data *data, size_t names)
{
	GElf_Dyn entry;
	for (int i = 0; gelf_getdyn(data, i, &entry); i++) {
		const char *name =
		        entry.d_tag == DT_NEEDED ? elf_strptr(elf, names, entry.d_un.d_val) : NULL;
		if (name && g_str_has_prefix(name, "libgc.so"))
			return true;
	}
	return false;
}

static bool defines_libgc(Elf *elf, Elf_Data *data, size_t names)
{
	GElf_Sym symbol;
	for (int i = 0; gelf_getsym(data, i, &symbol); i++)
		if (symbol.st_shndx != SHN_UNDEF &&
		    g_strcmp0(elf_strptr(elf, names, symbol.st_name), "GC_init") == 0)
			return true;
	return false;
}

static enum executable_kind inspect_elf(Elf *elf)
{
	if (elf_kind(elf) != ELF_K_ELF)
		return EXECUTABLE_OTHER;
	if (!has_interpreter(elf))
		return EXECUTABLE_STATIC;
	GElf_Shdr header;
	for (Elf_Scn *section = NULL;
	     (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);) {
		if (header.sh_type == SHT_DYNAMIC &&
		    needs_libgc(elf, elf_getdata(section, NULL), header.sh_link))
			return EXECUTABLE_WITH_LIBGC;
		if (header.sh_type == SHT_SYMTAB &&
		    defines_libgc(elf, elf_getdata(section, NULL), header.sh_link))
			return EXECUTABLE_OWN_LIBGC;
	}
	return EXECUTABLE_WITHOUT_LIBGC;
}

enum executable_kind executable_inspect(const char *path)
{
	struct stat status;
	if (stat(path, &status) == 0 && ((status.st_mode & S_ISUID && status.st_uid != getuid()) ||
	                                 (status.st_mode & S_ISGID && status.st_gid != getgid())))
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
