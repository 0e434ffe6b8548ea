#include "typing.h"

#include "libgc/libgc.h"
#include "site.h"
#include "tracking.h"

/* An object that has no header after its thread has made this many more is given no type. */
enum { UNDER_CONSTRUCTION = 8 };

static const char unused[] = WIRE_UNUSED_TYPE;

struct birth {
	uintptr_t address;
	detail_t detail;
	uint32_t serial;
};

/* The state that consecutive births of one site and size share. */
struct run {
	detail_t detail;
	struct site *site;
	const char *(*type_of)(const struct heap_object *object);
	struct heap_object object;
};

/* These are not on the stack, because libgc scans it and a fiber's stack may be small. */
static uintptr_t typed_addresses[LOG_CAPACITY];
static detail_t typed_details[LOG_CAPACITY];

static bool is_due(const struct waiting *waiting, struct birth birth, struct deadline deadline)
{
	const void *object = (const void *)(birth.address & ~(uintptr_t)TYPING_FLAGS);
	if (!(birth.address & TYPING_IN_BATCH) &&
	    waiting->births - birth.serial > UNDER_CONSTRUCTION)
		return true;
	return deadline.which == DUE_UNMARKED
	               ? !libgc.GC_is_marked(object)
	               : deadline.which == DUE_ALL || object == deadline.object;
}

static void begin_run(struct run *run, detail_t detail)
{
	struct site *site = site_numbered(detail_site(detail));
	*run = (struct run){detail,
	                    site,
	                    site_has_many_types(site) ? site->typer.language->type_of : NULL,
	                    {site->typer.reader, 0, NULL, detail_size(detail), site->typer.form,
	                     site->is_atomic, site->is_uncollectable,
	                     .is_from_other_allocator = site->is_from_other_allocator}};
}

static inline void point_at(struct run *run, uintptr_t address)
{
	run->object.address = address & ~(uintptr_t)TYPING_FLAGS;
	run->object.words = languages_words_of(run->object.address, run->object.size);
	run->object.is_in_batch = address & TYPING_IN_BATCH;
	run->object.ends_batch = address & TYPING_ENDS_BATCH;
}

/*
 * A program may fill in an object of a batch before it overwrites the batch's link in the first
 * word. So an object whose first word leads to the next birth is finished only if that is used too.
 */
static __attribute__((noinline)) bool still_has_link(struct run *run, const struct birth *birth,
                                                     const struct birth *end)
{
	const struct birth *next = birth + 1;
	if ((birth->address & TYPING_FLAGS) != TYPING_IN_BATCH || next == end ||
	    next->detail != birth->detail)
		return false;
	point_at(run, next->address);
	return run->type_of(&run->object) == type_not_yet;
}

/* The array has room for one more birth after the last, so birth[1] may always be read. */
static inline const char *read_type(struct run *run, const struct birth *birth,
                                    const struct birth *end)
{
	point_at(run, birth->address);
	const uintptr_t first = *run->object.words; /* The program may change it at any time. */
	const char *type = run->type_of(&run->object);
	if (type == type_not_yet || LIKELY((first ^ birth[1].address) > TYPING_FLAGS))
		return type;
	return still_has_link(run, birth, end) ? type_not_yet : type;
}

static inline detail_t detail_with_type(struct run *run, const char *type)
{
	struct site *site = run->site;
	if (!type)
		return run->detail;
	if (!LIKELY(type == site->last_type)) {
		site->last_type = type;
		site->last_typed = site_with_type(site, type, run->object.size)->number;
	}
	return detail_make(site->last_typed, run->object.size);
}

/*
 * Many objects may never get a header. A look-up of one object must not read them all again, since
 * a program may free an object for each few that it makes.
 */
static size_t first_to_try(const struct waiting *waiting, struct deadline deadline)
{
	const struct birth *all = waiting->all.start;
	if (!deadline.object)
		return 0;
	for (size_t i = deadline.which == DUE_ONE ? waiting->tried : 0; i-- > 0;)
		if ((all[i].address & ~(uintptr_t)TYPING_FLAGS) == (uintptr_t)deadline.object)
			return i;
	return waiting->tried;
}

void typing_retry(struct waiting *waiting, struct deadline deadline, typing_sink *pass_on,
                  void *data)
{
	static struct run run;
	struct birth *const all = waiting->all.start;
	struct birth *const first = all + first_to_try(waiting, deadline), *kept = first;
	size_t typed = 0;
	for (const struct birth *birth = first, *end = all + waiting->count; birth < end; birth++) {
		if (birth == first || birth->detail != run.detail)
			begin_run(&run, birth->detail);
		const char *type =
		        run.type_of && birth->address ? read_type(&run, birth, end) : NULL;
		if (type == type_not_yet) {
			if (!is_due(waiting, *birth, deadline)) {
				*kept++ = *birth;
				continue;
			}
			type = birth->address & TYPING_IN_BATCH ? unused : NULL;
		}
		typed_addresses[typed] = birth->address & ~(uintptr_t)TYPING_FLAGS;
		typed_details[typed] = detail_with_type(&run, type);
		if (++typed == LOG_CAPACITY) {
			pass_on(typed_addresses, typed_details, typed, data);
			typed = 0;
		}
	}
	if (typed)
		pass_on(typed_addresses, typed_details, typed, data);
	waiting->tried = waiting->count = (size_t)(kept - all);
	if (first == all)
		waiting->retry_at = 2 * waiting->count + LOG_CAPACITY;
}

void typing_add(struct waiting *waiting, const uintptr_t *addresses, const detail_t *details,
                size_t count, typing_sink *pass_on, void *data)
{
	if (!region_reserve(&waiting->all, (waiting->count + count + 1) * sizeof(struct birth))) {
		tracking_lose(count, WIRE_END_LOST_FOR_MEMORY);
		return;
	}
	struct birth *added = (struct birth *)waiting->all.start + waiting->count;
	uint32_t serial = waiting->births;
	for (size_t i = 0; i < count; i++) {
		serial += !(addresses[i] & TYPING_IN_BATCH);
		added[i] = (struct birth){addresses[i], details[i], serial};
	}
	waiting->births = serial;
	waiting->count += count;
	if (waiting->count >= waiting->retry_at)
		typing_retry(waiting, (struct deadline){DUE_NONE, NULL}, pass_on, data);
}
