/*
 * Three threads each load a plugin, allocate 100 objects in it and unload it, 40 times over. So the
 * plugins keep taking each other's addresses. With -DPLUGIN=NAME this is a plugin. Each one also
 * loads inner.so, and its destructor closes that and allocates one more object.
 */
#include <dlfcn.h>
#include <gc.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#ifdef PLUGIN

#define QUOTE(name) #name
#define TEXT(name) QUOTE(name)

static void *volatile last, *nested;

#line 1 TEXT(PLUGIN)
__attribute__((noinline)) void PLUGIN(int count)
{
	while (count--)
		last = GC_malloc(32);
}

__attribute__((constructor)) static void open_inner(void)
{
	if (strcmp(TEXT(PLUGIN), "inner") != 0)
		nested = dlopen("./inner.so", RTLD_NOW);
}

__attribute__((destructor)) static void close_inner(void)
{
	if (!nested)
		return;
	dlclose(nested);
	PLUGIN(1);
}

#else

int GC_pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);
int GC_pthread_join(pthread_t, void **);

static void *use(void *name)
{
	char file[32];
	(void)snprintf(file, sizeof file, "./%s.so", (char *)name);
	for (int i = 0; i < 40; i++) {
		void *plugin = dlopen(file, RTLD_NOW);
		void (*allocate)(int);
		*(void **)&allocate = dlsym(plugin, name);
		allocate(100);
		dlclose(plugin);
	}
	return NULL;
}

int main(void)
{
	char *names[] = {"red", "fog", "sky"};
	pthread_t threads[3];
	GC_INIT();
	GC_disable(); /* libgc would scan the data of a plugin that is being unloaded */
	for (int i = 0; i < 3; i++)
		GC_pthread_create(&threads[i], NULL, use, names[i]);
	for (int i = 0; i < 3; i++)
		GC_pthread_join(threads[i], NULL);
}

#endif
