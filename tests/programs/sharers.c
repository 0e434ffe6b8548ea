/* Takes two snapshots. Between them `app.recent` grows, `dropped` goes, and `table` stays as it is.
 */
#include <gc.h>
#include <gclife-heap.h>
#include <stdlib.h>
#include <string.h>

struct user {
	struct app *app; /* leads back, so it holds nothing */
	char name[92];
};

struct entry {
	struct entry *next;
	struct user *user;
};

struct job {
	void **payload;
};

struct app {
	struct user **users;
	struct entry *recent;
};

struct arena {
	long used;
	char bytes[24];
};

struct twig {
	struct twig **twigs;
};

struct twig *twigs;
struct app *app;
char *table, *dropped, *cursor;
void **jobs;
struct arena *arena;

static void **new_array(size_t length)
{
	return GC_MALLOC(length * sizeof(void *));
}

static __attribute__((noinline)) void remember(int first, int count)
{
	for (int i = first; i < first + count; i++) {
		struct entry *entry = GC_NEW(struct entry);
		*entry = (struct entry){app->recent, app->users[i % 100]};
		app->recent = entry;
	}
}

static __attribute__((noinline)) void prepare(void)
{
	app = GC_NEW(struct app);
	app->users = GC_MALLOC(100 * sizeof(struct user *));
	for (int i = 0; i < 100; i++)
		(app->users[i] = GC_NEW(struct user))->app = app;
	table = GC_MALLOC_ATOMIC(500000);
	dropped = GC_MALLOC_ATOMIC(3000);
	jobs = new_array(50);
	for (int i = 0; i < 50; i++) {
		struct job *job = jobs[i] = GC_NEW(struct job);
		job->payload = new_array(4);
	}
	for (int i = 0; i < 20; i++) {
		struct twig *twig = GC_NEW(struct twig);
		twig->twigs = GC_MALLOC(4 * sizeof(struct twig *));
		twig->twigs[0] = twigs;
		twigs = twig;
	}
	arena = GC_NEW(struct arena);
	memcpy(arena->bytes, &(struct job *){GC_NEW(struct job)}, sizeof(void *));
}

int main(int count, char **arguments)
{
	GC_INIT();
	prepare();
	remember(0, 100);
	struct app *volatile in_hand = app;
	gclife_snapshot();
	in_hand = NULL;
	remember(100, count > 1 ? (int)strtol(arguments[1], NULL, 10) : 1000);
	dropped = NULL;
	cursor = table + 8;
	gclife_snapshot();
	return in_hand != NULL;
}
