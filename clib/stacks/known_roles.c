#include "known_roles.h"

#include "base/lock.h"
#include "base/table.h"
#include "languages/languages.h"
#include "trace/attached_question.h"
#include "trace/modules.h"
#include "trace/ring_writer.h"

static const uint64_t patience = UINT64_C(5) * 1000 * 1000;

/* The address is not stored, because different addresses have different hashes. */
struct known {
	struct node node;
	enum role role;
};

static struct table known_roles;

/* The latest stretches of stripped code. A program may have thousands of callers in one of them. */
enum { STRETCHES = 256 };
static struct {
	struct stretch {
		const struct module *module;
		uint64_t start, end; /* relative to the file */
	} all[STRETCHES];
	size_t count;
} nameless;

/* The key of a question that has timed out. While that question is pending, no thread waits. */
static _Atomic uint64_t stalled_key = 1;

static void post(struct question *question, const struct module *module, uintptr_t address,
                 uint64_t key)
{
	question->key = key;
	question->address = address - module->bias;
	question->digest = module->digest;
	question->build_id[0] = '\0';
	strncat(question->build_id, module->build_id, sizeof question->build_id - 1);
	question->path[0] = '\0';
	strncat(question->path, module->path, sizeof question->path - 1);
	question->state = QUESTION_ASKED;
	futex_wake(&question->state);
}

static void note_stretch(const struct question *question, const struct module *module, uint64_t key)
{
	const struct stretch stretch = {module, question->nameless_start, question->nameless_end};
	if (stretch.start >= stretch.end ||
	    question->check != question_check(key, stretch.start, stretch.end))
		return;
	HOLD(LOCK_RECORDS);
	nameless.all[nameless.count++ % STRETCHES] = stretch;
}

static bool is_in_stretch(const struct module *module, uintptr_t address)
{
	HOLD(LOCK_RECORDS);
	for (size_t i = 0; i < STRETCHES && i < nameless.count; i++)
		if (nameless.all[i].module == module &&
		    address - module->bias >= nameless.all[i].start &&
		    address - module->bias < nameless.all[i].end)
			return true;
	return false;
}

static enum role ask(struct question *question, const struct module *module, uintptr_t address)
{
	if (is_in_stretch(module, address))
		return ROLE_NAMELESS;
	const uint64_t key = question_key(module->path, module->build_id, module->digest,
	                                  address - module->bias),
	               start = clock_now();
	for (;;) {
		uint32_t state = question->state;
		const uint64_t answer = question->answer;
		if ((answer & ~(uint64_t)ROLE_MASK) == key) {
			note_stretch(question, module, key);
			return answer & ROLE_MASK;
		}
		if (state != QUESTION_NONE && question->key == stalled_key)
			return ROLE_UNKNOWN;
		if (clock_now() - start > patience) {
			stalled_key = question->key;
			return ROLE_UNKNOWN;
		}
		if (state != QUESTION_NONE)
			futex_wait(&question->state, state, 1);
		else if (atomic_compare_exchange_strong(&question->state, &state,
		                                        QUESTION_BEING_WRITTEN))
			post(question, module, address, key);
	}
}

/*
 * Returns the remembered role. If there is none, it sets `*module` for a question to the recorder.
 */
static enum role recall(uintptr_t address, const struct module **module)
{
	const uint64_t hash = hash_mix(0, address);
	HOLD(LOCK_RECORDS);
	for (const struct node *node = table_chain(&known_roles, hash); node; node = node->next)
		if (node->hash == hash)
			return ((const struct known *)node)->role;
	*module = module_of((const void *)address);
	return *module ? ROLE_UNKNOWN : ROLE_OWN;
}

/*
 * Nameless code counts as the user's own, except in languages where each site must make one type.
 */
static enum role remember(uintptr_t address, enum role role)
{
	HOLD(LOCK_RECORDS);
	const struct language *language =
	        role == ROLE_NAMELESS ? languages_find_typer((const void *)address).language : NULL;
	if (role >= ROLE_NAMELESS && !(language && language->read_header))
		role = ROLE_OWN;
	struct known *known = memory_keep(sizeof *known);
	if (known) {
		*known = (struct known){{.hash = hash_mix(0, address)}, role};
		table_add(&known_roles, &known->node);
	}
	return role;
}

enum role known_role_of(uintptr_t address)
{
	struct ring_head *head = ring_connect();
	struct question *question = head ? &head->question : attached_question();
	const struct module *module = NULL;
	enum role role = question ? recall(address, &module) : ROLE_OWN;
	const int error = errno;
	if (module && (role = ask(question, module, address)) != ROLE_UNKNOWN)
		role = remember(address, role);
	errno = error;
	return role;
}

void known_roles_forget_all(void)
{
	table_clear(&known_roles);
	nameless.count = 0;
}
