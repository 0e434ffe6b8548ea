/*
 * Has a list for each kind of root, and a list for each way of only seeming to have one. It then
 * prints a line for each holder, with its number of objects and its name, and an empty line, and
 * waits for the end of its input.
 *
 * With an argument, it turns interior pointers off. If it is built with -DPUSHES, it also has a
 * list that only a callback gives to libgc.
 */
#define GC_THREADS
#include "stale_words.h"

#include <gc/gc.h>
#include <gc/gc_mark.h>
#include <gc/gc_typed.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define OPAQUE __attribute__((noinline))

enum { DISPLACEMENT = 24, UNREGISTERED = 8, LARGE = 1 << 20, FAR = LARGE / 2 };

struct node {
	struct node *next;
	char text[32];
};

struct node *by_global;
void *by_displacement, *by_interior, *by_far_interior, *by_descriptor, *by_atomic;
void *by_off_page, *by_dangling, *finalized, *excluded[512];
static sem_t ready;

static OPAQUE void *list(int length)
{
	struct node *head = NULL;
	while (length--) {
		struct node *node = GC_NEW(struct node);
		strcpy(node->text, "secret of the test");
		node->next = head;
		head = node;
	}
	return head;
}

static void expect(int objects, const char *holder)
{
	printf("%d %s\n", objects, holder);
}

static void forget(void *object, void *data)
{
	(void)object, (void)data;
}

#ifdef PUSHES
static void **pushed;
static GC_push_other_roots_proc usual_push;

static void push_more(void)
{
	if (usual_push)
		usual_push();
	GC_push_all(pushed, pushed + 1);
}
#endif

static OPAQUE void make_interior_pointers(void)
{
	GC_register_displacement(DISPLACEMENT);
	by_displacement = (char *)list(130) + DISPLACEMENT;
	expect(130, "by_displacement");
	by_interior = (char *)list(120) + UNREGISTERED;
	void **large = GC_MALLOC(LARGE), **off_page = GC_MALLOC_IGNORE_OFF_PAGE(LARGE);
	large[LARGE / sizeof *large - 1] = list(139);
	*off_page = list(150);
	by_far_interior = (char *)large + FAR;
	by_off_page = (char *)off_page + FAR;
	if (GC_get_all_interior_pointers()) {
		expect(120, "by_interior");
		expect(140, "by_far_interior");
	}
}

static OPAQUE void make_unscanned_words(void)
{
	GC_word bitmap = 2;
	void **typed =
	        GC_malloc_explicitly_typed(3 * sizeof *typed, GC_make_descriptor(&bitmap, 3));
	typed[0] = list(111);
	typed[1] = list(109);
	by_descriptor = typed;
	expect(110, "by_descriptor");
	by_atomic = GC_MALLOC_ATOMIC(sizeof(void *));
	*(void **)by_atomic = list(112);
	expect(1, "by_atomic");
	GC_exclude_static_roots(excluded, excluded + sizeof excluded / sizeof *excluded);
	excluded[100] = list(400);
}

static OPAQUE void make_registered_roots(void)
{
	enum { WORDS = 64 };
	void **kept = calloc(WORDS, sizeof *kept), **removed = calloc(WORDS, sizeof *removed);
	GC_add_roots(kept, kept + WORDS);
	GC_add_roots(removed + 1, removed + WORDS);
	kept[9] = list(700);
	removed[9] = list(300);
	GC_remove_roots(removed, removed + WORDS);
	expect(700, "memory given to GC_add_roots");
}

static OPAQUE void make_uncollectable(void)
{
	void **all[70];
	for (int i = 0; i < 70; i++)
		*(all[i] = GC_MALLOC_UNCOLLECTABLE(100)) = list(3);
	for (int i = 0; i < 20; i++)
		GC_FREE(all[i]);
	expect(200, "uncollectable objects");
}

static OPAQUE void make_finalizers(void)
{
	GC_REGISTER_FINALIZER(finalized = list(1), forget, list(600), NULL, NULL);
	expect(1, "finalized");
	expect(600, "libgc's own data");
	for (int is_ordered = 0; is_ordered < 2; is_ordered++) {
		struct node *first = list(500), *last = first;
		while (last->next)
			last = last->next;
		last->next = first;
		(is_ordered ? GC_register_finalizer
		            : GC_register_finalizer_no_order)(first, forget, NULL, NULL, NULL);
	}
	expect(500, "a finalizer cycle");
}

/* Each function keeps its list for ever, in a register or in its frame. */
static OPAQUE void *keep_in_register(void *unused)
{
	void *kept = list(900);
	clear_stale_words();
	sem_post(&ready);
	for (;;) {
		pause();
		__asm__ volatile("" : : "r"(kept));
	}
	return unused;
}

static OPAQUE void *keep_in_frame(void *unused)
{
	void *volatile kept = list(800);
	clear_stale_words();
	sem_post(&ready);
	while (kept)
		pause();
	return unused;
}

static void start(void *(*run)(void *), const char *name)
{
	pthread_t thread;
	pthread_create(&thread, NULL, run, NULL);
	pthread_setname_np(thread, name);
	while (sem_wait(&ready))
		continue;
}

static OPAQUE void make_garbage(void)
{
	by_dangling = GC_MALLOC(200);
	GC_FREE(by_dangling);
	list(2000);
}

/* The garbage is made last, so that no collection has seen it. */
int main(int count, char **arguments)
{
	if (count > 1 && *arguments[1])
		GC_set_all_interior_pointers(0);
	GC_INIT();
	sem_init(&ready, 0, 0);
	start(keep_in_register, "register");
	start(keep_in_frame, "frame");
	expect(900, "(register)");
	expect(800, "(frame), in keep_in_frame");
	by_global = list(1000);
	expect(1000, "by_global");
#ifdef PUSHES
	pushed = calloc(1, sizeof *pushed);
	usual_push = GC_get_push_other_roots();
	GC_set_push_other_roots(push_more);
	*pushed = list(1100);
	expect(1100, "an unknown root");
#endif
	excluded[100] = list(3000);
	GC_gcollect();
	GC_disable();
	make_interior_pointers();
	make_unscanned_words();
	make_registered_roots();
	make_uncollectable();
	make_finalizers();
	make_garbage();
	/* libgc remembers where its latest mapping ends, which is then no object's address. */
	GC_expand_hp(LARGE);
	GC_expand_hp(LARGE);
	clear_stale_words();
	puts("");
	(void)fflush(stdout);
	while (getchar() != EOF)
		continue;
	return 0;
}
