#include "answers.h"

#include "hosts/unmangle.h"
#include "recorder/names/held_files.h"
#include "symbols/binaries.h"
#include "symbols/symbols.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

enum { WAIT_MS = 999, WRITING_MS = 100 };

struct answerer {
	struct question *question;
	struct symbols *symbols;
	GHashTable *modules; /* by path and content */
};

/* Modules are never freed, since the symbols refer to them. */
static const struct module *module_asked_about(struct answerer *answerer)
{
	const struct question *question = answerer->question;
	g_autofree char *path = g_strndup(question->path, sizeof question->path);
	g_autofree char *build_id = g_strndup(question->build_id, sizeof question->build_id);
	const uint64_t digest = question->digest;
	g_autofree char *key =
	        g_strdup_printf("%s %" G_GUINT64_FORMAT " %s", build_id, digest, path);
	struct module *module = g_hash_table_lookup(answerer->modules, key);
	if (!module) {
		module = g_new(struct module, 1);
		*module = (struct module){g_steal_pointer(&path), g_steal_pointer(&build_id),
		                          .digest = digest};
		g_hash_table_insert(answerer->modules, g_steal_pointer(&key), module);
	}
	return module;
}

static void answer(struct answerer *answerer)
{
	struct question *question = answerer->question;
	const struct frame frame = {module_asked_about(answerer), question->address};
	const struct module *module = frame.module;
	const uint64_t key =
	        question_key(module->path, module->build_id, module->digest, frame.address);
	const enum role role = symbols_role(answerer->symbols, frame);
	const struct range alike = role == ROLE_NAMELESS
	                                   ? symbols_nameless_around(answerer->symbols, frame)
	                                   : (struct range){0};
	question->nameless_start = alike.start;
	question->nameless_end = alike.end;
	question->check = question_check(key, alike.start, alike.end);
	question->answer = key | role;
	question->state = QUESTION_NONE;
	futex_wake(&question->state);
}

/* A process that is killed or stopped in mid-question must not keep the others from asking. */
static void await_writer(struct question *question)
{
	uint32_t state = QUESTION_BEING_WRITTEN;
	futex_wait(&question->state, state, WRITING_MS);
	atomic_compare_exchange_strong(&question->state, &state, QUESTION_NONE);
}

static _Noreturn void *serve(void *question)
{
	struct answerer answerer = {question, symbols_new(model_new(), host_unmangle),
	                            g_hash_table_new(g_str_hash, g_str_equal)};
	binaries_set_opener(symbols_model(answerer.symbols), held_files_open);
	ring_file_survive_truncation();
	for (;;) {
		const uint32_t state = answerer.question->state;
		if (state >= QUESTION_ASKED)
			answer(&answerer);
		else if (state == QUESTION_BEING_WRITTEN)
			await_writer(question);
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

static char *attached_path;

void answers_remove_abandoned(pid_t pid)
{
	g_autofree char *path = g_strdup_printf(QUESTION_PATH, pid);
	const int file = open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
	if (file < 0)
		return;
	if (fcntl(file, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0)
		unlink(path);
	close(file);
}

/* The descriptor stays open, because its lock tells the process that we are alive. */
void answers_start_attached(const struct target *target)
{
	g_autofree char *path = g_strdup_printf(QUESTION_PATH, target->own_pid);
	answers_remove_abandoned(target->own_pid);
	const int file = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (file < 0)
		return;
	attached_path = g_steal_pointer(&path);
	struct question *question =
	        fcntl(file, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0 &&
	                        posix_fallocate(file, 0, sizeof *question) == 0 &&
	                        fchown(file, target->user, (gid_t)-1) == 0
	                ? mmap(NULL, sizeof *question, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
	                : MAP_FAILED;
	if (question == MAP_FAILED) {
		answers_stop_attached();
		close(file);
		return;
	}
	held_files_add_process(target->pid);
	g_thread_unref(g_thread_new("answers", serve, question));
}

void answers_stop_attached(void)
{
	if (attached_path)
		unlink(attached_path);
	g_clear_pointer(&attached_path, g_free);
}
