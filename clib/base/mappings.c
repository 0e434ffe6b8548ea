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
	return (struct mapping){{start, end}, rest + strspn(rest, " ")};
}

static bool find_in(int file, const struct region *buffer,
                    bool (*is_wanted)(const struct mapping *, void *), void *data)
{
	char *const text = buffer->start;
	size_t kept = 0;
	for (ssize_t size;
	     (size = kernel_call(SYS_read, file, text + kept, buffer->size - kept)) > 0;) {
		char *line = text, *const end = text + kept + size;
		for (char *next; (next = memchr(line, '\n', (size_t)(end - line)));
		     line = next + 1) {
			*next = '\0';
			const struct mapping mapping = parse(line);
			if (is_wanted(&mapping, data))
				return true;
		}
		memmove(text, line, kept = (size_t)(end - line));
	}
	return false;
}

bool mappings_find(bool (*is_wanted)(const struct mapping *mapping, void *data), void *data)
{
	struct region buffer = {0}; /* not on the stack, which may be small in a fiber */
	const int file =
	        process_is_sandboxed() ? -1 : open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
	const bool found = file >= 0 && region_reserve(&buffer, 2 * (size_t)PATH_MAX) &&
	                   find_in(file, &buffer, is_wanted, data);
	region_release(&buffer);
	if (file >= 0)
		kernel_call(SYS_close, file);
	return found;
}
