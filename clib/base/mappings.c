#include "mappings.h"

#include "kernel.h"
#include "memory.h"
#include "process.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

/* A line has the address range, the permissions, the offset, the device, the inode and the name. */
static struct mapping parse(const char *line)
{
	enum { FIELDS_BEFORE_NAME = 4 };
	char *rest;
	const uintptr_t start = strtoull(line, &rest, 16), end = strtoull(rest + 1, &rest, 16);
	for (int i = 0; i < FIELDS_BEFORE_NAME; i++)
		rest = strchrnul(rest + strspn(rest, " "), ' ');
	return (struct mapping){{start, end}, rest + strspn(rest, " "), ""};
}

struct search {
	bool (*is_wanted)(const struct mapping *, void *);
	void *data;
	bool has_flags;
	struct span span; /* of the mapping whose flags are still to come */
};

/* In smaps, a mapping's first line is followed by others that begin with capitals. */
static bool take_line(struct search *search, const char *line)
{
	static const char key[] = "VmFlags:";
	if (strncmp(line, key, strlen(key)) == 0)
		return search->is_wanted(&(struct mapping){search->span, "", line + strlen(key)},
		                         search->data);
	if (*line >= 'A' && *line <= 'Z')
		return false;
	const struct mapping mapping = parse(line);
	search->span = mapping.span;
	return !search->has_flags && search->is_wanted(&mapping, search->data);
}

static bool find_in(int file, const struct region *buffer, struct search *search)
{
	char *const text = buffer->start;
	size_t kept = 0;
	for (ssize_t size;
	     (size = kernel_call(SYS_read, file, text + kept, buffer->size - kept)) > 0;) {
		char *line = text, *const end = text + kept + size;
		for (char *next; (next = memchr(line, '\n', (size_t)(end - line)));
		     line = next + 1) {
			*next = '\0';
			if (take_line(search, line))
				return true;
		}
		memmove(text, line, kept = (size_t)(end - line));
	}
	return false;
}

static bool find(const char *path, struct search *search)
{
	struct region buffer = {0}; /* not on the stack, which may be small in a fiber */
	const int file = process_is_sandboxed() ? -1 : open(path, O_RDONLY | O_CLOEXEC);
	const bool found = file >= 0 && region_reserve(&buffer, 2 * (size_t)PATH_MAX) &&
	                   find_in(file, &buffer, search);
	region_release(&buffer);
	if (file >= 0)
		kernel_call(SYS_close, file);
	return found;
}

bool mappings_find(bool (*is_wanted)(const struct mapping *mapping, void *data), void *data)
{
	return find("/proc/self/maps", &(struct search){is_wanted, data, .has_flags = false});
}

bool mappings_find_with_flags(bool (*is_wanted)(const struct mapping *mapping, void *data),
                              void *data)
{
	return find("/proc/thread-self/smaps",
	            &(struct search){is_wanted, data, .has_flags = true});
}
