/*
 * Finds libgc in the way that its argument names, and then frees, moves and finalizes objects and
 * sets the collection hook. It makes 3,000 objects, frees 2,000, and prints "ok".
 *
 * With -DPLUGIN it is a library that is linked against libgc, and does the same. That library's
 * destructor makes 100 more and frees them.
 */
#define _GNU_SOURCE 1
#include <dlfcn.h>
#include <gc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct functions {
	__typeof__(GC_init) *init;
	__typeof__(GC_malloc) *allocate;
	__typeof__(GC_realloc) *move;
	__typeof__(GC_free) *release;
	__typeof__(GC_register_finalizer) *finalize;
	__typeof__(GC_set_on_collection_event) *listen;
	__typeof__(GC_gcollect) *collect;
};

static int finalized, heard;

static void count_finalizer(void *object, void *unused)
{
	finalized += object != unused;
}

static void hear(GC_EventType event)
{
	heard += event == GC_EVENT_RECLAIM_END;
}

static int work(struct functions libgc)
{
	libgc.init();
	for (int i = 0; i < 1000; i++) {
		libgc.release(libgc.move(libgc.allocate(16), 1000));
		libgc.finalize(libgc.allocate(16), count_finalizer, NULL, NULL, NULL);
		if (i == 10)
			libgc.listen(hear);
	}
	libgc.collect();
	return puts(finalized > 990 && heard ? "ok" : "wrong") < 0;
}

static int work_by_name(void *scope)
{
	struct functions libgc;
	*(void **)&libgc.init = dlsym(scope, "GC_init");
	*(void **)&libgc.allocate = dlsym(scope, "GC_malloc");
	*(void **)&libgc.move = dlsym(scope, "GC_realloc");
	*(void **)&libgc.release = dlsym(scope, "GC_free");
	*(void **)&libgc.finalize = dlsym(scope, "GC_register_finalizer");
	*(void **)&libgc.listen = dlsym(scope, "GC_set_on_collection_event");
	*(void **)&libgc.collect = dlsym(scope, "GC_gcollect");
	if (dlerror() || dlsym(scope, "GC_no_such_function") || !dlerror())
		return 1;
	return work(libgc);
}

#ifdef PLUGIN

int run(const char *how);
int run(const char *how)
{
	if (strstr(how, "default") || strstr(how, "next"))
		return work_by_name(strstr(how, "next") ? RTLD_NEXT : RTLD_DEFAULT);
	return work((struct functions){GC_init, GC_malloc, GC_realloc, GC_free,
	                               GC_register_finalizer, GC_set_on_collection_event,
	                               GC_gcollect});
}

__attribute__((constructor)) static void begin(void)
{
	if (getenv("ALLOCATE_EARLY"))
		GC_free(GC_malloc(16));
}

__attribute__((destructor)) static void end(void)
{
	for (int i = 0; i < 100; i++)
		GC_free(GC_malloc(16));
}

#else

int main(int argc, char **argv)
{
	const char *how = argv[argc - 1];
	const int flags = (strstr(how, "lazy") ? RTLD_LAZY : RTLD_NOW) |
	                  (strstr(how, "deep") ? RTLD_DEEPBIND : 0);
	if (strstr(how, "plugin")) {
		int (*run)(const char *);
		*(void **)&run = dlsym(dlopen("./plugin.so", flags), "run");
		return run(how);
	}
	if (strstr(how, "handle"))
		return work_by_name(dlopen("libgc.so.1", flags));
	dlopen("libgc.so.1", flags | RTLD_GLOBAL);
	return work_by_name(strstr(how, "next") ? RTLD_NEXT : RTLD_DEFAULT);
}

#endif
