/* The shapes that the rewriter put into a program's file. common/shape_table.h has the format. */
#ifndef GCLIFE_SHAPE_TABLES_H
#define GCLIFE_SHAPE_TABLES_H

#include "shapes.h"

struct typed {
	struct shape *shape;
	enum extent extent;
};

/* An object is viewed as an array only if the size of its elements is known. */
static inline struct view typed_view(struct typed typed)
{
	return (struct view){
	        typed.shape,
	        typed.extent == EXTENT_MANY && typed.shape && shape_stride(typed.shape), false};
}

/* Skips damaged tables. The section's bytes must outlast the result. */
struct shape_tables *shape_tables_new(const void *section, size_t size);
void shape_tables_free(struct shape_tables *tables);

/* These give a null shape if the name is missing, or if several files define it differently. */
struct typed shape_tables_type(const struct shape_tables *tables, const char *type,
                               const char *place, const char *mark);
struct shape *shape_tables_variable(const struct shape_tables *tables, const char *symbol,
                                    uint64_t size);
/* Appends a struct declared_type for each record and for each noted type. */
void shape_tables_list(const struct shape_tables *tables, GArray *types);

/* A class whose instances begin with its id. */
struct numbered_class {
	const char *name;
	uint32_t id, size;
};

/* Returns an array of struct numbered_class. */
const GArray *shape_tables_classes(const struct shape_tables *tables);

#endif
