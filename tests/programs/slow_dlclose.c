/* A dlclose that returns late, so that other threads load libraries where the closed one was. */
#define _GNU_SOURCE 1
#include <dlfcn.h>
#include <unistd.h>

int dlclose(void *handle)
{
	int (*real)(void *);
	*(void **)&real = dlsym(RTLD_NEXT, "dlclose");
	const int result = real(handle);
	usleep(500);
	return result;
}
