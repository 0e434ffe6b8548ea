#include "shapes.h"

/* These limits are needed because a record in a damaged file can contain itself. */
enum { MAX_DEPTH = 32, MAX_VISITS = 10000 };

static void shape_free(void *data)
{
	struct shape *shape = data;
	g_clear_pointer(&shape->fields, g_array_unref);
	g_free(shape);
}

GPtrArray *shape_pool_new(void)
{
	return g_ptr_array_new_with_free_func(shape_free);
}

struct shape *shape_new(GPtrArray *pool, struct shape shape)
{
	if (shape.kind == SHAPE_RECORD)
		shape.fields = g_array_new(FALSE, FALSE, sizeof(struct field));
	g_ptr_array_add(pool, g_memdup2(&shape, sizeof shape));
	return pool->pdata[pool->len - 1];
}

struct shape *shape_found(struct shape *shape)
{
	for (int depth = 0; shape && shape->kind == SHAPE_DEFERRED; shape = shape->inner) {
		if (depth++ == MAX_DEPTH)
			return NULL;
		if (shape->find)
			shape->inner = shape->find(shape);
		shape->find = NULL;
	}
	return shape;
}

static const struct field *field_at(const struct shape *record, unsigned index)
{
	return &g_array_index(record->fields, struct field, index);
}

/* A word that no field covers may be a member that could not be read. */
/* NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_DEPTH */
static bool is_pointer_free(struct shape *shape, int depth, int *visits)
{
	shape = depth < MAX_DEPTH && ++*visits < MAX_VISITS ? shape_found(shape) : NULL;
	if (!shape || shape->kind == SHAPE_POINTER)
		return false;
	if (shape->kind != SHAPE_RECORD)
		return shape->kind == SHAPE_NUMBER ||
		       is_pointer_free(shape->inner, depth + 1, visits);
	uint64_t covered = 0;
	for (unsigned i = 0; i < shape->fields->len; i++) {
		const struct field *field = field_at(shape, i);
		if (field->offset >= covered + sizeof(void *) ||
		    !is_pointer_free(field->shape, depth + 1, visits))
			return false;
		covered = MAX(covered, field->offset + field->size);
	}
	return shape->size < covered + sizeof(void *);
}

bool shape_is_pointer_free(struct shape *shape)
{
	return is_pointer_free(shape, 0, &(int){0});
}

uint64_t shape_stride(const struct shape *shape)
{
	return shape->kind == SHAPE_NUMBER || shape->kind == SHAPE_POINTER ? sizeof(void *)
	                                                                   : shape->size;
}

/* An array at the end of a single record extends to the end of the object. */
static bool covers(const struct shape *record, unsigned index, uint64_t offset, bool is_open)
{
	const struct field *field = field_at(record, index);
	return offset >= field->offset && (offset - field->offset < field->size ||
	                                   (is_open && index + 1 == record->fields->len &&
	                                    field->shape && field->shape->kind == SHAPE_ARRAY));
}

struct search {
	const struct shape *likely;
	GString *path, *names;
	int rank, visits;
	struct shape *target;
};

enum { RANK_NONE, RANK_NUMBER, RANK_BYTES, RANK_UNKNOWN, RANK_POINTER, RANK_LIKELY };

static void offer(struct search *search, int rank, struct shape *target)
{
	if (rank < search->rank)
		return;
	if (rank > search->rank)
		g_string_truncate(search->names, 0);
	search->target = rank > search->rank || target == search->target ? target : NULL;
	search->rank = rank;
	g_string_append_printf(search->names, "%s%s", search->names->len ? "|" : "",
	                       search->path->str);
}

static void offer_pointer(struct search *search, const struct shape *pointer)
{
	struct shape *target = shape_found(pointer->inner);
	const bool is_likely = target && search->likely && target->name &&
	                       g_strcmp0(target->name, search->likely->name) == 0;
	offer(search, is_likely ? RANK_LIKELY : RANK_POINTER, target);
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_DEPTH */
static void descend(struct search *search, struct shape *shape, uint64_t offset, int depth,
                    bool is_open)
{
	const size_t length = search->path->len;
	shape = depth < MAX_DEPTH && ++search->visits < MAX_VISITS ? shape_found(shape) : NULL;
	if (!shape || (shape->kind != SHAPE_RECORD && shape->kind != SHAPE_ARRAY &&
	               offset >= (shape->kind == SHAPE_POINTER ? 1 : 2 * sizeof(void *)))) {
		offer(search, RANK_UNKNOWN, NULL);
	} else if (shape->kind == SHAPE_NUMBER) {
		offer(search, RANK_NUMBER, NULL);
	} else if (shape->kind == SHAPE_POINTER) {
		offer_pointer(search, shape);
	} else if (shape->kind == SHAPE_ARRAY && shape->size == 1) {
		g_string_append(search->path, "[]");
		offer(search, RANK_BYTES, NULL);
	} else if (shape->kind == SHAPE_ARRAY) {
		g_string_append(search->path, "[]");
		descend(search, shape->inner, shape->size ? offset % shape->size : 0, depth + 1,
		        false);
	}
	for (unsigned i = 0; shape && shape->fields && i < shape->fields->len; i++) {
		const struct field *field = field_at(shape, i);
		if (!covers(shape, i, offset, is_open))
			continue;
		g_string_truncate(search->path, length);
		g_string_append_printf(search->path, "%s%s", length && *field->name ? "." : "",
		                       field->name);
		descend(search, field->shape, offset - field->offset, depth + 1, is_open);
	}
	g_string_truncate(search->path, length);
}

struct word view_word(struct view view, uint64_t offset, const struct shape *likely)
{
	g_autoptr(GString) path = g_string_new(view.is_array ? "[]" : "");
	g_autoptr(GString) names = g_string_new(NULL);
	struct search search = {.likely = likely, .path = path, .names = names};
	if (view.shape && view.is_array)
		offset %= shape_stride(view.shape);
	if (view.shape && (view.shape->kind != SHAPE_NUMBER || !offset))
		descend(&search, view.shape, offset, 0, !view.is_array);
	return (struct word){search.rank >= RANK_POINTER                    ? WORD_POINTER
	                     : search.rank == RANK_NUMBER && !view.is_guess ? WORD_NUMBER
	                                                                    : WORD_UNKNOWN,
	                     names->len ? g_strdup(names->str) : NULL, search.target,
	                     search.rank == RANK_BYTES || (search.rank == RANK_NUMBER &&
	                                                   view.shape->kind == SHAPE_NUMBER)};
}

/* Returns the field that covers an offset, or null if several do, as in a union. */
static const struct field *only_field(const struct shape *record, uint64_t offset, bool is_open)
{
	const struct field *found = NULL;
	for (unsigned i = 0; i < record->fields->len; i++) {
		if (covers(record, i, offset, is_open) && found)
			return NULL;
		if (covers(record, i, offset, is_open))
			found = field_at(record, i);
	}
	return found;
}

uint64_t view_fold(struct view view, uint64_t offset)
{
	struct shape *shape = view.shape;
	uint64_t base = 0;
	if (!shape)
		return 0;
	if (view.is_array)
		offset %= shape_stride(shape);
	bool is_open = !view.is_array;
	for (int depth = 0; shape && depth < MAX_DEPTH; depth++) {
		const struct field *field =
		        shape->fields ? only_field(shape, offset, is_open) : NULL;
		if (shape->kind == SHAPE_ARRAY && shape->size) {
			offset %= shape->size;
			is_open = false;
		} else if (field) {
			base += field->offset;
			offset -= field->offset;
		} else {
			return base +
			       (depth ? offset : MIN(offset, MAX(shape->size, 2 * sizeof(void *))));
		}
		shape = shape_found(field ? field->shape : shape->inner);
	}
	return base + offset;
}
