# 1 "list.c"
void *GC_malloc(unsigned long);
struct cell { struct cell *next; void *(*GC_malloc)(int); };
static const char *text = "GC_malloc(1)", *raw = R"x(")GC_malloc(
)x";
# 7 "list.h" 1
static inline struct cell *fresh(void) { return ((struct cell*)GC_malloc(sizeof(struct cell))); }
# 5 "list.c" 2
char *old_style(c, s) struct cell *c; char *s; <%
	extern void *GC_malloc_atomic(unsigned long);
	c->GC_malloc(')'); /* GC_malloc( */
	c->next = GC_realloc(GC_mal\
loc(1), 2);
	return GC_strndup(s, 3);
%>
