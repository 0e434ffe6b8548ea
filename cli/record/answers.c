#include "answers.h"

#include "symbols.h"
#include "unmangle.h"

#include <sys/mman.h>

enum { WAIT_MS = 999 };

struct answerer {
	struct question *question;
	struct symbols *symbols;
	GHashTable *modules; /* by path */
};

static void answer(struct answerer *answerer)
{
	struct question *question = answerer->question;
	const uint64_t key = question->key & ~(uint64_t)ROLE_MASK;
	g_autofree char *path = g_strndup(question->path, sizeof question->path);
	struct module *module = g_hash_table_lookup(answerer->modules, path);
	if (!module) {
		module = g_memdup2(&(struct module){g_strdup(path), "", .seen_at = UINT64_MAX},
		                   sizeof *module);
		g_hash_table_insert(answerer->modules, (void *)module->path, module);
	}
	question->answer =
	        key | symbols_role(answerer->symbols, (struct frame){module, question->address});
	question->state = QUESTION_NONE;
	futex_wake(&question->state);
}

static _Noreturn void *serve(void *question)
{
	struct answerer answerer = {question, symbols_new(model_new(), host_unmangle),
	                            g_hash_table_new(g_str_hash, g_str_equal)};
	ring_file_survive_truncation();
	for (;;) {
		const uint32_t state = answerer.question->state;
		if (state >= QUESTION_ASKED)
			answer(&answerer);
		else
			futex_wait(&answerer.question->state, state, WAIT_MS);
	}
}

void answers_start(const struct ring_file *file)
{
	struct ring_head *head =
	        mmap(NULL, sizeof *head, PROT_READ | PROT_WRITE, MAP_SHARED, file->descriptor, 0);
	if (head == MAP_FAILED)
		return;
	madvise(head, sizeof *head, MADV_DONTFORK);
	g_thread_unref(g_thread_new("answers", serve, &head->question));
}
