#include "captured_run.h"

#include "failure.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CHUNK = 64 * 1024, MOST_ERRORS = 2000 };
/* The pipes to the program come first, in the order of its descriptors. */
enum { PIPE_INPUT, PIPE_OUTPUT, PIPE_ERRORS, PIPE_STOP, PIPES };
enum { READ_END, WRITE_END };

/* The state of the thread that serves the program's pipes while the caller waits for it. */
struct pump {
	int pipes[PIPES][2];
	struct repeated_input *input;
	off_t sent;
	int input_errno;
	GChecksum *output;
	GString *errors;
	char buffer[CHUNK];
};

bool repeated_input_open(struct repeated_input *input, const char *folder, GError **error)
{
	struct stat status;
	*input = (struct repeated_input){INPUT_NONE, .copy = -1};
	if (fstat(STDIN_FILENO, &status) != 0 || isatty(STDIN_FILENO))
		return true;
	input->start = lseek(STDIN_FILENO, 0, SEEK_CUR);
	input->kind = input->start < 0 ? INPUT_STREAM : INPUT_FILE;
	if (input->kind == INPUT_FILE)
		return true;
	g_autofree char *path = g_build_filename(folder, "input", NULL);
	input->copy = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
	return input->copy >= 0 || fail(error, "cannot make %s: %s", path, g_strerror(errno));
}

void repeated_input_close(struct repeated_input *input)
{
	if (input->kind == INPUT_STREAM && input->copy >= 0)
		close(input->copy);
}

static void close_end(int *end)
{
	if (*end >= 0)
		close(*end);
	*end = -1;
}

/* Adds to the copy of our standard input. */
static void copy_input(struct pump *pump)
{
	struct repeated_input *input = pump->input;
	const ssize_t size = read(STDIN_FILENO, pump->buffer, CHUNK);
	if (size < 0 && (errno == EAGAIN || errno == EINTR))
		return;
	errno = ENOSPC; /* for a short write */
	if (size > 0 && pwrite(input->copy, pump->buffer, (size_t)size, input->copied) != size)
		pump->input_errno = errno;
	input->has_ended = size <= 0 || pump->input_errno;
	input->copied += input->has_ended ? 0 : size;
}

static void send_input(struct pump *pump)
{
	const ssize_t size = pread(pump->input->copy, pump->buffer, CHUNK, pump->sent);
	if (size > 0) {
		const ssize_t sent =
		        write(pump->pipes[PIPE_INPUT][WRITE_END], pump->buffer, (size_t)size);
		pump->sent += MAX(sent, 0);
		return;
	}
	pump->input_errno = EIO;
	close_end(&pump->pipes[PIPE_INPUT][WRITE_END]);
}

/* Returns what the program's input waits for, and closes that input once it has had everything. */
static struct pollfd input_wait(struct pump *pump)
{
	int *end = &pump->pipes[PIPE_INPUT][WRITE_END];
	if (*end >= 0 && pump->sent < pump->input->copied)
		return (struct pollfd){*end, POLLOUT, 0};
	if (*end >= 0 && pump->input->kind == INPUT_STREAM && !pump->input->has_ended)
		return (struct pollfd){STDIN_FILENO, POLLIN, 0};
	close_end(end);
	return (struct pollfd){-1, 0, 0};
}

/* Takes what the program has written to one pipe, which holds no more than one chunk. */
static void take_output(struct pump *pump, int which)
{
	const ssize_t size = read(pump->pipes[which][READ_END], pump->buffer, CHUNK);
	if (size > 0 && which == PIPE_OUTPUT)
		g_checksum_update(pump->output, (const guchar *)pump->buffer, size);
	else if (size > 0)
		g_string_append_len(pump->errors, pump->buffer, size);
	if (pump->errors->len > MOST_ERRORS)
		g_string_erase(pump->errors, 0, (gssize)(pump->errors->len - MOST_ERRORS));
}

/* It stops when it is told to, and not at the end of the output, which a descendant may hold open.
 */
static void *serve(void *data)
{
	struct pump *pump = data;
	for (bool stops = false; !stops;) {
		struct pollfd waits[PIPES] = {input_wait(pump)};
		for (int i = PIPE_OUTPUT; i < PIPES; i++)
			waits[i] = (struct pollfd){pump->pipes[i][READ_END], POLLIN, 0};
		if (poll(waits, PIPES, -1) < 0)
			continue;
		stops = waits[PIPE_STOP].revents;
		if (waits[PIPE_INPUT].revents && !stops)
			(waits[PIPE_INPUT].events == POLLOUT ? send_input : copy_input)(pump);
		for (int i = PIPE_OUTPUT; i <= PIPE_ERRORS; i++)
			if (waits[i].revents || stops)
				take_output(pump, i);
	}
	return NULL;
}

/* Our own ends do not block, while the program's ends do. */
static bool open_pipes(struct pump *pump, GError **error)
{
	for (int i = 0; i < PIPES; i++)
		if (pipe2(pump->pipes[i], O_CLOEXEC) != 0 ||
		    fcntl(pump->pipes[i][i == PIPE_INPUT ? WRITE_END : READ_END], F_SETFL,
		          O_NONBLOCK) != 0)
			return fail(error, "cannot make a pipe: %s", g_strerror(errno));
	return true;
}

static bool run_with_pump(struct pump *pump, char **command, char **environment,
                          struct outcome *outcome, GError **error)
{
	const struct repeated_input *input = pump->input;
	if (input->kind == INPUT_FILE)
		lseek(STDIN_FILENO, input->start, SEEK_SET);
	const int streams[] = {
	        input->kind == INPUT_FILE ? STDIN_FILENO : pump->pipes[PIPE_INPUT][READ_END],
	        pump->pipes[PIPE_OUTPUT][WRITE_END], pump->pipes[PIPE_ERRORS][WRITE_END]};
	GThread *thread = g_thread_try_new("pump", serve, pump, error);
	if (!thread)
		return false;
	const bool ran = child_run_on(command, environment, streams, outcome, error);
	close_end(&pump->pipes[PIPE_STOP][WRITE_END]);
	g_thread_join(thread);
	return ran && (!pump->input_errno || fail(error, "cannot keep a copy of standard input: %s",
	                                          g_strerror(pump->input_errno)));
}

bool captured_run(struct captured_run *run, char **command, char **environment,
                  struct repeated_input *input, GError **error)
{
	*run = (struct captured_run){.last_errors = g_string_new(NULL)};
	g_autoptr(GChecksum) output = g_checksum_new(G_CHECKSUM_MD5);
	g_autofree struct pump *pump = g_new0(struct pump, 1);
	pump->input = input;
	pump->output = output;
	pump->errors = run->last_errors;
	memset(pump->pipes, -1, sizeof pump->pipes);
	const bool ran = open_pipes(pump, error) &&
	                 run_with_pump(pump, command, environment, &run->outcome, error);
	for (int i = 0; i < PIPES; i++) {
		close_end(&pump->pipes[i][READ_END]);
		close_end(&pump->pipes[i][WRITE_END]);
	}
	run->output_digest = g_strdup(g_checksum_get_string(output));
	return ran;
}

void captured_run_clear(struct captured_run *run)
{
	g_free(run->output_digest);
	if (run->last_errors)
		g_string_free(run->last_errors, TRUE);
	*run = (struct captured_run){0};
}
