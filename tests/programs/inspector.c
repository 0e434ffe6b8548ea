/*
 * A host for common/inspect/ that reads another process through process_vm_readv.
 *
 * usage: inspector COMMAND...
 * The command writes questions, one on each line, and then an empty line. It must then wait for the
 * end of its input. A question is a word, an address in decimal, and the answer that the command
 * expects. This program prints the command's answers to ./expected and its own to ./found.
 */
#include "inspect/block_index.h"
#include "inspect/finalizer_entries.h"
#include "inspect/languages/language.h"
#include "inspect/object_layout.h"

#include <assert.h>
#include <elf.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_MODULES = 256, MOST_QUESTIONS = 64, LINE = 512 };

static pid_t child;
static struct block_index blocks = {.block_bits = 12, .is_proved = true};
static struct module_symbol arrays;
static struct reader reader;
static FILE *found;

static struct {
	struct target_module module;
	uintptr_t start, end;
} modules[MOST_MODULES];
static size_t module_count;

static bool read_child(const struct target *target, uintptr_t address, void *into, size_t size)
{
	(void)target;
	return process_vm_readv(child, &(struct iovec){into, size}, 1,
	                        &(struct iovec){(void *)address, size}, 1, 0) == (ssize_t)size;
}

static bool read_header(const struct target *target, uintptr_t address, struct block_header *header)
{
	const uintptr_t place = block_index_find(target, &blocks, address);
	return place && read_child(target, place, header, sizeof *header);
}

static struct target_object object_at(const struct target *target, uintptr_t address)
{
	struct block_header header;
	if (!read_header(target, address, &header) || !header.size)
		return (struct target_object){0};
	return (struct target_object){address - (address - header.block) % header.size, header.size,
	                              header.kind};
}

static bool module_numbered(const struct target *target, size_t number,
                            struct target_module *module)
{
	(void)target;
	if (number < module_count)
		*module = modules[number].module;
	return number < module_count;
}

static bool module_at(const struct target *target, uintptr_t address, struct target_module *module)
{
	size_t i = 0;
	while (i < module_count && (address < modules[i].start || address >= modules[i].end))
		i++;
	return module_numbered(target, i, module);
}

static void *reserve(const struct target *target, size_t size)
{
	(void)target;
	return calloc(1, size);
}

static const char *intern(const struct target *target, const char *text)
{
	static const char *all[1 << 12];
	(void)target;
	size_t i = 0;
	while (all[i] && strcmp(all[i], text) != 0)
		i++;
	assert(i + 1 < sizeof all / sizeof *all);
	return all[i] ? all[i] : (all[i] = strdup(text));
}

static const struct target target = {false,           1,       read_child, object_at, module_at,
                                     module_numbered, reserve, intern};

static void add_module(uintptr_t start)
{
	Elf64_Ehdr file;
	Elf64_Phdr segment;
	if (module_count == MOST_MODULES || !read_child(&target, start, &file, sizeof file) ||
	    memcmp(file.e_ident, ELFMAG, SELFMAG) != 0)
		return;
	struct target_module module = {file.e_type == ET_DYN ? start : 0, 0, start + file.e_phoff,
	                               file.e_phnum};
	for (size_t i = 0;
	     i < file.e_phnum &&
	     read_child(&target, module.segments + i * sizeof segment, &segment, sizeof segment);
	     i++) {
		if (segment.p_type == PT_DYNAMIC)
			module.dynamic = module.bias + segment.p_vaddr;
		if (segment.p_type == PT_LOAD)
			modules[module_count].end = module.bias + segment.p_vaddr + segment.p_memsz;
	}
	modules[module_count].start = start;
	modules[module_count++].module = module;
}

static void find_modules(void)
{
	char line[4096];
	(void)snprintf(line, sizeof line, "/proc/%d/maps", child);
	FILE *maps = fopen(line, "r");
	assert(maps);
	while (fgets(line, sizeof line, maps))
		if (strchr(line, '/') && strstr(line, "p 00000000 "))
			add_module(strtoul(line, NULL, 16));
	(void)fclose(maps);
}

/* The language is that of the first module which has one, and any other wins over C++. */
static void find_libgc_and_language(void)
{
	for (size_t i = 0; i < module_count; i++) {
		const struct target_module *module = &modules[i].module;
		if (has_prefix(module_soname(&target, module), "libgc.so"))
			arrays = module_symbol(&target, module, "GC_arrays");
		struct reader other = {&target, language_of_module(&target, module)};
		if (other.language && (!reader.language || other.language->type_of) &&
		    (!other.language->is_known || other.language->is_known(&other, module)))
			reader = other;
	}
	blocks.top = arrays.address + arrays.size - TOP_INDEX_BYTES;
	assert(arrays.address && block_index_has_shape(&target, blocks.top));
	assert(!block_index_has_shape(&target, arrays.address));
}

static struct heap_object read_object(uintptr_t address)
{
	static uintptr_t words[TARGET_PAGE];
	const struct target_object slot = object_at(&target, address);
	assert(slot.start == address && slot.size <= sizeof words);
	read_child(&target, address, words, slot.size);
	return (struct heap_object){&reader, address, words, slot.size,
	                            .is_atomic = slot.kind == KIND_ATOMIC};
}

static void answer_block(uintptr_t address)
{
	struct block_header header;
	if (read_header(&target, address, &header))
		(void)fprintf(found, "%d %zu %d", header.kind, header.size,
		              header.flags & BLOCK_IGNORES_OFF_PAGE);
	else
		(void)fputs("none", found);
}

static void answer_debug(uintptr_t address)
{
	enum { DEBUG_HEADER = 32 };
	const struct heap_object object = read_object(address);
	(void)fprintf(found, "%d",
	              layout_has_debug_header(object.words, address, object.size, DEBUG_HEADER));
}

/* The descriptor follows the size in the header of a block. */
static void answer_scanned(uintptr_t address)
{
	struct block_header header = {0};
	read_header(&target, address, &header);
	const struct scanned scanned =
	        layout_scanned(&target, address, header.size, header.others[0]);
	for (size_t i = 0; i < 3; i++)
		(void)fprintf(found, "%d", i < scanned.words && layout_is_scanned(scanned, i));
}

static void count_calls(uintptr_t address, const struct finalizer_entry *entry, void *data)
{
	uintptr_t *finalizer_and_count = data;
	(void)address;
	finalizer_and_count[1] += entry->finalizer == finalizer_and_count[0];
}

static void answer_finalizers(uintptr_t finalizer)
{
	uintptr_t search[2] = {finalizer, 0};
	for (long i = FINALIZER_TABLE_WORDS; !search[1] && i-- > 0;)
		finalizer_entries_in_table(&target, target_word(&target, arrays.address, i),
		                           count_calls, search);
	(void)fprintf(found, "%zu", search[1]);
}

static void answer_type(uintptr_t address)
{
	const struct heap_object object = read_object(address);
	struct header header = {0};
	assert(reader.language);
	if (reader.language->type_of)
		header.name = reader.language->type_of(&object);
	else
		reader.language->read_header(&header, &object);
	(void)fprintf(found, "%s %s", reader.language->name, header.name ? header.name : "none");
}

static void put_label(uintptr_t object, size_t offset, const char *name)
{
	if (offset == LABEL_VARIABLE)
		(void)fprintf(found, "%s=%zu", name, object);
}

static void answer_labels(uintptr_t address)
{
	const struct heap_object object = read_object(address);
	reader.language->label(&object, put_label);
}

/* Searches a module for one of its own strings, and for a string that differs by one bit. */
static void answer_constant(uintptr_t address)
{
	char text[LINE];
	struct target_module module;
	assert(module_at(&target, address, &module) &&
	       target_string(&target, address, text, sizeof text));
	const bool has_text = module_contains_bytes(&target, &module, text, strlen(text));
	*text ^= 1;
	(void)fprintf(found, "%d %d", has_text,
	              module_contains_bytes(&target, &module, text, strlen(text)));
}

static void answer_function(uintptr_t address)
{
	struct target_module module;
	assert(module_at(&target, address, &module));
	(void)fputs(module_function_at(&target, &module, address), found);
}

static const struct {
	const char *word;
	void (*answer)(uintptr_t address);
} questions[] = {{"block ", answer_block},       {"constant ", answer_constant},
                 {"function ", answer_function}, {"debug ", answer_debug},
                 {"scanned ", answer_scanned},   {"finalizers ", answer_finalizers},
                 {"type ", answer_type},         {"labels ", answer_labels}};

static void answer(const char *line, FILE *expected)
{
	size_t i = 0;
	while (i < sizeof questions / sizeof *questions && !has_prefix(line, questions[i].word))
		i++;
	assert(i < sizeof questions / sizeof *questions);
	char *rest = NULL;
	questions[i].answer(strtoul(line + strlen(questions[i].word), &rest, 10));
	(void)fputc('\n', found);
	(void)fputs(rest + 1, expected);
}

/* Returns the child's output. Its input ends when this process does. */
static FILE *start(char **command)
{
	int input[2], output[2];
	if (pipe2(input, O_CLOEXEC) != 0 || pipe2(output, O_CLOEXEC) != 0 || (child = fork()) < 0)
		abort();
	if (!child) {
		dup2(input[0], STDIN_FILENO);
		dup2(output[1], STDOUT_FILENO);
		execvp(*command, command);
		_exit(127);
	}
	close(output[1]);
	return fdopen(output[0], "r");
}

int main(int count, char **arguments)
{
	static char lines[MOST_QUESTIONS][LINE];
	assert(count > 1);
	FILE *output = start(arguments + 1), *expected = fopen("expected", "w");
	found = fopen("found", "w");
	assert(output && expected && found);
	size_t asked = 0;
	while (asked < MOST_QUESTIONS && fgets(lines[asked], LINE, output) && *lines[asked] != '\n')
		asked++;
	find_modules();
	find_libgc_and_language();
	for (size_t i = 0; i < asked; i++)
		answer(lines[i], expected);
	kill(child, SIGKILL);
	waitpid(child, NULL, 0);
	return fclose(expected) | fclose(found);
}
