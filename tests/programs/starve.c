/*
 * Preload it to refuse libgclife memory: its requests from number $STARVE_FROM to $STARVE_TO fail,
 * whether for a mapping or a thread. At exit it writes how many there were to $STARVE_COUNT.
 */
#define _GNU_SOURCE 1
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static _Atomic long requests;

static long number_in(const char *variable)
{
	const char *text = getenv(variable);
	return text ? strtol(text, NULL, 10) : 0;
}

static bool refuses(void *caller)
{
	struct dl_find_object found;
	if (_dl_find_object(caller, &found) != 0 ||
	    !strstr(found.dlfo_link_map->l_name, "libgclife"))
		return false;
	const long request = ++requests;
	if (request < number_in("STARVE_FROM") || request > number_in("STARVE_TO"))
		return false;
	errno = ENOMEM;
	return true;
}

void *mmap(void *addr, size_t len, int prot, int flags, int fd, off_t offset)
{
	if (refuses(__builtin_return_address(0)))
		return MAP_FAILED;
	return (void *)syscall(SYS_mmap, addr, len, prot, flags, fd, offset);
}

void *mremap(void *addr, size_t old_len, size_t new_len, int flags, ...)
{
	if (refuses(__builtin_return_address(0)))
		return MAP_FAILED;
	return (void *)syscall(SYS_mremap, addr, old_len, new_len, flags, NULL);
}

int pthread_create(pthread_t *newthread, const pthread_attr_t *attr, void *(*start_routine)(void *),
                   void *arg)
{
	if (refuses(__builtin_return_address(0)))
		return EAGAIN;
	__typeof__(pthread_create) *create;
	*(void **)&create = dlsym(RTLD_NEXT, "pthread_create");
	return create(newthread, attr, start_routine, arg);
}

__attribute__((destructor)) static void write_count(void)
{
	const char *path = getenv("STARVE_COUNT");
	FILE *file = path ? fopen(path, "w") : NULL;
	if (file && (fprintf(file, "%ld\n", requests) < 0 || fclose(file) != 0))
		abort();
}
