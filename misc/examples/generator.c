/*
 * A complete code generator with a --trace flag, on libgclife-emit.
 *
 * Its language has one statement a line: `make COUNT TYPE` allocates objects and drops them, and
 * `keep COUNT TYPE` holds on to them. The type's name is the rest of the line.
 *
 *     cc generator.c $(pkg-config --cflags --libs gclife-emit) -o generator
 *     ./generator --trace SOURCE PROGRAM
 */
#define _GNU_SOURCE 1
#include <gclife-emit.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_ARGUMENTS = 32 };

/* `tracer` is null without --trace, here and below. */
static bool emit_statement(FILE *c, struct gclife_emitter *tracer, const char *file,
                           unsigned number, char *line)
{
	const bool keeps = strncmp(line, "keep ", 5) == 0;
	char *type = NULL;
	long count = keeps || strncmp(line, "make ", 5) == 0 ? strtol(line + 5, &type, 10) : 0;
	if (count <= 0 || *type++ != ' ') {
		(void)fprintf(stderr, "%s:%u: expected 'make COUNT TYPE' or 'keep COUNT TYPE'\n",
		              file, number);
		return false;
	}
	const char *allocation = "GC_malloc(sizeof(void *))";
	if (tracer)
		allocation = gclife_emit_allocation(
		        tracer, gclife_emit_site(tracer, type, file, number, NULL), "GC_malloc",
		        "sizeof(void *)");
	return fprintf(c, "\tfor (long i = 0; i < %ld; i++) {\n\t\tvoid **object = %s;\n%s\t}\n",
	               count, allocation,
	               keeps ? "\t\t*object = kept;\n\t\tkept = object;\n" : "\t\t*object = 0;\n") >
	       0;
}

static bool emit_program(FILE *c, struct gclife_emitter *tracer, const char *file, FILE *source)
{
	bool sound = fprintf(c, "%s#include <gc.h>\nvoid *kept;\nint main(void)\n{\n\tGC_INIT();\n",
	                     tracer ? gclife_emit_prologue(tracer) : "") > 0;
	char *line = NULL;
	size_t capacity = 0;
	for (unsigned number = 1; sound && getline(&line, &capacity, source) > 0; number++) {
		line[strcspn(line, "\r\n")] = '\0';
		sound = !*line || emit_statement(c, tracer, file, number, line);
	}
	free(line);
	return sound && fprintf(c, "}\n%s", tracer ? gclife_emit_epilogue(tracer) : "") > 0;
}

static const char **append(const char **next, const char *const *words)
{
	while (*words)
		*next++ = *words++;
	return next;
}

static void compile(struct gclife_emitter *tracer, const char *c_file, const char *program)
{
	const char *command[MAX_ARGUMENTS] = {NULL};
	const char **next = append(command, (const char *[]){"cc", "-o", program, c_file, NULL});
	if (tracer)
		next = append(append(next, gclife_emit_compile_flags(tracer)),
		              gclife_emit_link_flags(tracer));
	*next = "-lgc";
	execvp(command[0], (char **)command);
	perror(command[0]);
}

int main(int count, char **arguments)
{
	const bool traces = count == 4 && strcmp(arguments[1], "--trace") == 0;
	char *c_file;
	if (count != 3 + traces || asprintf(&c_file, "%s.c", arguments[count - 1]) < 0) {
		(void)fputs("usage: generator [--trace] SOURCE PROGRAM\n", stderr);
		return 2;
	}
	const char *file = arguments[count - 2];
	struct gclife_emitter *tracer = traces ? gclife_emit_new("example") : NULL;
	FILE *source = fopen(file, "r"), *c = source ? fopen(c_file, "w") : NULL;
	if (!c)
		perror(source ? c_file : file);
	else if (emit_program(c, tracer, file, source) && fclose(c) == 0)
		compile(tracer, c_file, arguments[count - 1]);
	return 1;
}
