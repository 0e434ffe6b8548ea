/*
 * The interface through which the code in this folder reads a process, which is called the target.
 *
 * The target may be the calling process, another process or a core file. The code here knows
 * libgc's private structures and the headers of each language's objects, and gets everything else
 * from the host that fills in a `struct target`. It makes no system call and allocates no memory of
 * its own. It has static buffers, so only one thread may use it at a time.
 */
#ifndef GCLIFE_TARGET_H
#define GCLIFE_TARGET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The smallest page size. No valid address lies below it. */
enum { TARGET_PAGE = 4096 };
#define TARGET_NO_FILE SIZE_MAX

/* The executable or a shared library. All addresses are the target's. */
struct target_module {
	uintptr_t bias;     /* what the loader added to the addresses in the file */
	uintptr_t dynamic;  /* the dynamic section, or 0 */
	uintptr_t segments; /* the program headers */
	size_t segment_count;
};

/* A slot in libgc's heap. */
struct target_object {
	uintptr_t start; /* 0 if there is no such slot */
	size_t size;
	int kind;
};

struct target {
	/* The target is the calling process, so a valid address can be read in place. */
	bool is_this_process;
	/* Starts at 1. The host adds 1 whenever objects may have died, which empties the caches. */
	_Atomic uint64_t era;

	/* Copies bytes from an address that may be wrong. Returns false if they are unreadable. */
	bool (*read)(const struct target *target, uintptr_t address, void *into, size_t size);
	/* Finds the slot that contains an address. */
	struct target_object (*object_at)(const struct target *target, uintptr_t address);
	/* Finds the module that contains an address. Returns false if there is none. */
	bool (*module_at)(const struct target *target, uintptr_t address,
	                  struct target_module *module);
	/* Finds a module by its place in the loader's list, in which the executable is 0. */
	bool (*module_numbered)(const struct target *target, size_t number,
	                        struct target_module *module);

	/* These two return memory that lasts as long as the target, or null if there is none. */

	/* Returns zeroed memory. */
	void *(*reserve)(const struct target *target, size_t size);
	/* Returns a copy of a string. Equal strings get the same copy. */
	const char *(*intern)(const struct target *target, const char *text);

	/*
	 * Returns the size of one of the target's regular files, after it has copied `size` bytes
	 * from `offset` on. Returns TARGET_NO_FILE on any failure. This member may be null.
	 */
	size_t (*read_file)(const struct target *target, const char *path, size_t offset,
	                    void *into, size_t size);
	/* Replaces a word in a module's constant data. Only the calling process has this member. */
	bool (*patch)(const struct target *target, uintptr_t address, uintptr_t word);
};

/* The calling process, for functions that are documented to read only valid addresses. */
extern const struct target target_valid_memory;

/*
 * Returns the bytes at an address that is valid in any sound process. The calling process is read
 * in place, at no cost. Any other target is copied to `buffer`, and the result is null on failure.
 */
static inline const void *target_view(const struct target *target, uintptr_t address, void *buffer,
                                      size_t size)
{
	if (__builtin_expect(target->is_this_process, 1))
		return (const void *)address;
	return target->read(target, address, buffer, size) ? buffer : NULL;
}

/* Returns the word at such a valid address, or 0 on failure. */
uintptr_t target_valid_word(const struct target *target, uintptr_t address);
/* Returns the word `index` words away from an address that may be wrong, or 0 on failure. */
uintptr_t target_word(const struct target *target, uintptr_t address, long index);
/*
 * Copies a null-terminated string from an address that may be wrong. Returns false if the string is
 * unreadable, or does not fit in `size` bytes.
 */
bool target_string(const struct target *target, uintptr_t address, char *into, size_t size);

#endif
