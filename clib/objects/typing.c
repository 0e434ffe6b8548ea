#include "typing.h"

#include "libgc/libgc.h"
#include "site.h"
#include "tracking.h"

/* A program finishes an object before it has made this many more. */
enum { UNDER_CONSTRUCTION = 8 };

const char type_not_yet[] = "";
static const char unused[] = WIRE_UNUSED_TYPE;

struct birth {
	uintptr_t address;
	detail_t detail;
	uint32_t serial;
};

struct typed {
	typing_sink *pass_on;
	void *data;
	size_t count;
};

/* Not on the stack, which libgc scans and which may be a fibre's. */
static uintptr_t typed_addresses[LOG_CAPACITY];
static detail_t typed_details[LOG_CAPACITY];

static void flush(struct typed *typed)
{
	if (typed->count)
		typed->pass_on(typed_addresses, typed_details, typed->count, typed->data);
	typed->count = 0;
}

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

/* False if it must wait. */
static inline bool settle(const struct waiting *waiting, struct birth birth,
                          struct deadline deadline, struct typed *typed)
{
	struct site *site = site_numbered(detail_site(birth.detail));
	const uintptr_t address = birth.address & ~(uintptr_t)TYPING_FLAGS;
	const size_t size = detail_size(birth.detail);
	const char *type = NULL;
	if (site_has_many_types(site))
		type = site->typer.language->type_of(&(struct newborn){
		        (const void *)address, size, site->typer.form, site->is_atomic,
		        site->is_uncollectable, site->is_from_other_allocator,
		        birth.address & TYPING_IN_BATCH, birth.address & TYPING_ENDS_BATCH});
	if (type == type_not_yet) {
		if (!is_due(waiting, birth, deadline))
			return false;
		type = birth.address & TYPING_IN_BATCH ? unused : NULL;
	}
	typed_addresses[typed->count] = address;
	typed_details[typed->count] =
	        type ? detail_make(site_with_type(site, type, size)->number, size) : birth.detail;
	if (++typed->count == LOG_CAPACITY)
		flush(typed);
	return true;
}

void typing_retry(struct waiting *waiting, struct deadline deadline, typing_sink *pass_on,
                  void *data)
{
	struct typed typed = {pass_on, data, 0};
	struct birth *all = waiting->all.start;
	size_t kept = 0;
	for (size_t i = 0; i < waiting->count; i++)
		if (!settle(waiting, all[i], deadline, &typed))
			all[kept++] = all[i];
	flush(&typed);
	waiting->count = kept;
	waiting->retry_at = 2 * kept + LOG_CAPACITY;
}

void typing_add(struct waiting *waiting, const uintptr_t *addresses, const detail_t *details,
                size_t count, typing_sink *pass_on, void *data)
{
	if (!region_reserve(&waiting->all, (waiting->count + count) * sizeof(struct birth))) {
		tracking_lose(count);
		return;
	}
	struct birth *all = waiting->all.start;
	for (size_t i = 0; i < count; i++) {
		waiting->births += !(addresses[i] & TYPING_IN_BATCH);
		all[waiting->count++] = (struct birth){addresses[i], details[i], waiting->births};
	}
	if (waiting->count >= waiting->retry_at)
		typing_retry(waiting, (struct deadline){DUE_NONE, NULL}, pass_on, data);
}
