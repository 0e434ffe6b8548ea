#include "last_stack.h"

#include "base/threads.h"
#include "unwinder.h"

enum {
	MOST_FRAMES = 1024,
	/* After a stack was too deep to remember, this many look-ups do not try that again. */
	DEEP_LOOK_UPS = 256,
};

/*
 * A word of the stack that the last walk depended on. Most are return addresses. The others are
 * saved frame pointers: a frame of variable size ends where its frame pointer says, so its return
 * address alone does not prove where the next one lies.
 */
struct known_word {
	const uintptr_t *stack; /* just above the word */
	uintptr_t value;
	/* For a return address: the frame pointer, if this or an outer frame is found by it. */
	const uintptr_t *pointer;
	uint64_t hash; /* of the return addresses up to here */
};

/*
 * The entry of a saved frame pointer has this address as its `pointer`. No real frame has that
 * frame pointer, so a walk never mistakes the entry for a return address.
 */
static const uintptr_t not_a_frame;

struct fresh_frame {
	const uintptr_t *stack, *pointer;
	uintptr_t address;
	unsigned rule;
};

/* `words` starts with a sentinel that lies above every stack. The outermost frame comes next. */
struct last_stack {
	uint32_t era;
	uint32_t entry;         /* for stack_site() */
	uint32_t deep_look_ups; /* how many of DEEP_LOOK_UPS are left */
	struct known_word *top;
	struct known_word words[1 + 2 * MOST_FRAMES];
	struct fresh_frame fresh[MOST_FRAMES];
};

static THREAD_LOCAL struct last_stack *own;

static inline bool is_unchanged(const struct known_word *word)
{
	return processor_code_address(word->stack[-1]) == word->value;
}

/* Like first_changed(), but proves each page readable. An unreadable word counts as changed. */
static __attribute__((noinline)) struct known_word *
first_changed_with_care(struct known_word *word, const struct known_word *end,
                        uintptr_t readable_end)
{
	struct return_frame proof = {.readable_end = readable_end};
	while (word != end && unwind_can_read(&proof, (uintptr_t)word->stack, 1) &&
	       is_unchanged(word))
		word--;
	return word;
}

/*
 * Returns the first word that has changed, going outwards from `word`, or else `end`. Each word
 * that matches proves where the next one lies, so nothing is read that a full walk would not read.
 */
static inline struct known_word *first_changed(struct known_word *word,
                                               const struct known_word *end, uintptr_t readable_end)
{
	if (!LIKELY((uintptr_t)end[1].stack <= readable_end))
		return first_changed_with_care(word, end, readable_end);
	while (word != end && is_unchanged(word))
		word--;
	return word;
}

/* Adds a frame that the frame of `outer` has called, and returns the new entry. */
static inline struct known_word *add_frame(struct known_word *outer,
                                           const struct fresh_frame *frame)
{
	const unsigned save = frame->rule & POINTER_UNKNOWN;
	const uint64_t hash = stack_hash_step(outer->hash, frame->address);
	const bool needs_pointer =
	        !(frame->rule >> SAVE_BITS) || (outer->pointer && save == POINTER_KEPT);
	struct known_word *word = outer + 1;
	if (outer->pointer && save != POINTER_KEPT)
		*word++ = (struct known_word){outer->stack - save, (uintptr_t)outer->pointer,
		                              &not_a_frame, 0};
	*word = (struct known_word){frame->stack, frame->address,
	                            needs_pointer ? frame->pointer : NULL, hash};
	return word;
}

static inline bool fail_for_depth(struct last_stack *last)
{
	last->deep_look_ups = DEEP_LOOK_UPS;
	return false;
}

/* Updates the remembered stack. Returns false if a frame has no rule, or the stack is too deep. */
static inline __attribute__((always_inline)) bool follow(struct last_stack *last,
                                                         struct return_frame frame)
{
	const uint32_t era = site_era();
	struct known_word *kept = last->era == era ? last->top : last->words;
	struct fresh_frame *fresh = last->fresh;
	for (unsigned rule;;) {
		while (kept->stack < frame.stack)
			kept--;
		if (kept->stack == frame.stack && kept->value == frame.address &&
		    (!kept->pointer || kept->pointer == frame.pointer)) {
			struct known_word *changed =
			        first_changed(kept - 1, last->words, frame.readable_end);
			if (changed == last->words)
				break;
			kept = changed - 1;
		}
		if (fresh == last->fresh + MOST_FRAMES)
			return fail_for_depth(last);
		if (!unwind_find_rule(frame.address, &rule))
			return false;
		*fresh++ = (struct fresh_frame){frame.stack, frame.pointer, frame.address, rule};
		if (unwind_rule_ends(rule)) {
			kept = last->words;
			break;
		}
		if (!unwind_step(&frame, rule))
			return false;
	}
	if (kept - last->words + 2 * (fresh - last->fresh) > 2L * MOST_FRAMES)
		return fail_for_depth(last);
	while (fresh != last->fresh)
		kept = add_frame(kept, --fresh);
	last->top = kept;
	last->era = era;
	return true;
}

static inline __attribute__((always_inline)) bool find_hash(const struct origin *origin,
                                                            uint64_t *hash)
{
	struct last_stack *last = own;
	if (!last || !follow(last, unwind_first_frame(origin->frame)))
		return false;
	*hash = site_hash(last->top->hash, origin_key(origin));
	return true;
}

/* A site has only the innermost frames of a deep stack. This hashes those, as site_find() does. */
static __attribute__((noinline)) uint32_t site_of_deep_stack(const struct origin *origin)
{
	struct stack_capture capture;
	unwind_stack_from(&capture, origin->frame, NULL);
	own->deep_look_ups = capture.depth < MAX_STACK_DEPTH ? 0 : own->deep_look_ups - 1;
	return stack_site(site_hash(stack_hash(&capture), origin_key(origin)), &own->entry);
}

uint32_t last_stack_site(const struct origin *origin)
{
	uint64_t hash;
	if (!LIKELY(own && !site_is_unsettled()))
		return STACK_NO_SITE;
	if (!LIKELY(!own->deep_look_ups))
		return site_of_deep_stack(origin);
	return find_hash(origin, &hash) ? stack_site(hash, &own->entry) : STACK_NO_SITE;
}

static void adopt(void)
{
	struct thread *thread = threads_join();
	if (thread && !thread->last_stack)
		thread->last_stack = memory_keep(sizeof *own);
	if ((own = thread ? thread->last_stack : NULL))
		(own->top = own->words)->stack = (const uintptr_t *)UINTPTR_MAX;
}

/* The hash here differs from the site's own if the site's stack was cut short or began in libgc. */
void last_stack_learn(const struct origin *origin, const struct site *site)
{
	uint64_t hash;
	if (!own)
		adopt();
	if (own && own->deep_look_ups)
		own->deep_look_ups--;
	else if (find_hash(origin, &hash))
		stack_set_site(hash, site->number);
}

void last_stack_thread_ends(void)
{
	own = NULL;
}
