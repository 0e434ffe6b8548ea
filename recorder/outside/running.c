#include "running.h"

#include "failure.h"
#include "holder.h"
#include "recorder/proc.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#define DELETED " (deleted)"

struct running {
	pid_t thread;  /* one that has not ended; the first thread may have */
	int pages;     /* its /proc/PID/pagemap, which reads as empty after an exit or exec */
	pid_t holder;  /* 0 unless the process is stopped */
	FILE *channel; /* to the holder */
	int64_t stopped_at;
	sigset_t usual_signals;
};

static size_t read_memory(const struct image *image, uintptr_t address, void *into, size_t size)
{
	const struct running *running = image->source;
	const ssize_t count = process_vm_readv(running->thread, &(struct iovec){into, size}, 1,
	                                       &(struct iovec){(void *)address, size}, 1, 0);
	return (size_t)MAX(count, 0);
}

/* Reading a page that was never touched would make the kernel give the process page tables. */
static void list_used(const struct image *image, struct range range, GArray *ranges)
{
	enum { PAGES_AT_ONCE = 1 << 14, PRESENT_OR_SWAPPED_SHIFT = 62 };
	const struct running *running = image->source;
	const uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE);
	g_autofree uint64_t *entries = g_new(uint64_t, PAGES_AT_ONCE);
	for (uint64_t at = range.start / page * page; at < range.end;) {
		const size_t wanted = MIN((range.end - at + page - 1) / page, PAGES_AT_ONCE);
		const ssize_t bytes = pread(running->pages, entries, wanted * sizeof *entries,
		                            (off_t)(at / page * sizeof *entries));
		if (bytes <= 0)
			return;
		for (size_t i = 0; i < (size_t)bytes / sizeof *entries; i++, at += page)
			if (entries[i] >> PRESENT_OR_SWAPPED_SHIFT)
				ranges_extend(ranges, (struct range){MAX(at, range.start),
				                                     MIN(at + page, range.end)});
	}
}

pid_t running_thread(const struct image *image)
{
	return ((const struct running *)image->source)->thread;
}

int running_page_map(const struct image *image)
{
	return ((const struct running *)image->source)->pages;
}

bool running_is_same(const struct image *image)
{
	const struct running *running = image->source;
	return pread(running->pages, &(uint64_t){0}, sizeof(uint64_t), 0) > 0;
}

/* A line is "START-END rwxp OFFSET MAJOR:MINOR INODE PATH". */
static struct mapping parse_mapping(GStringChunk *texts, char *at)
{
	struct mapping mapping = {.range.start = g_ascii_strtoull(at, &at, 16)};
	mapping.range.end = g_ascii_strtoull(at + 1, &at, 16);
	mapping.is_readable = at[1] == 'r';
	mapping.is_writable = at[2] == 'w';
	mapping.is_executable = at[3] == 'x';
	mapping.is_shared = at[4] == 's';
	mapping.offset = g_ascii_strtoull(at + 5, &at, 16);
	const unsigned major = (unsigned)g_ascii_strtoull(at, &at, 16);
	mapping.device = makedev(major, (unsigned)g_ascii_strtoull(at + 1, &at, 16));
	mapping.inode = g_ascii_strtoull(at, &at, 10);
	if (g_str_has_suffix(at, DELETED))
		at[strlen(at) - strlen(DELETED)] = '\0';
	at += strspn(at, " ");
	mapping.is_break = strcmp(at, "[heap]") == 0;
	mapping.path = g_string_chunk_insert_const(texts, *at == '/' ? at : "");
	return mapping;
}

void running_mappings(pid_t pid, GStringChunk *texts, GArray *mappings)
{
	g_autofree char *text = proc_read(pid, "maps", NULL);
	g_array_set_size(mappings, 0);
	for (char *rest = text, *line; (line = strsep(&rest, "\n")) && *line;) {
		const struct mapping mapping = parse_mapping(texts, line);
		g_array_append_val(mappings, mapping);
	}
}

static void read_mappings(struct image *image)
{
	running_mappings(((struct running *)image->source)->thread, image->texts, image->mappings);
}

static bool explain_refusal(const struct image *image, GError **error)
{
	g_autofree char *scope = NULL;
	const struct proc_status status = proc_status(((struct running *)image->source)->thread);
	g_file_get_contents("/proc/sys/kernel/yama/ptrace_scope", &scope, NULL, NULL);
	if (status.has_ended)
		return fail(error, "%s has ended", image->title);
	if (status.tracer)
		return fail(
		        error,
		        "%s is being traced by process %d, and can have only one tracer; detach "
		        "that debugger first, or have it write a core file",
		        image->title, status.tracer);
	const char *cause =
	        status.user != getuid() && getuid() != 0
	                ? "it is another user's. Run gclife as that user, or with sudo"
	        : scope && *scope == '3' ? "kernel.yama.ptrace_scope is 3, which forbids that "
	                                   "until a reboot. Give gclife a core file instead"
	        : scope && *scope != '0' && getuid() != 0
	                ? "kernel.yama.ptrace_scope forbids that. Run gclife with sudo"
	        : getuid() != 0 ? "it has changed its user, or made itself undumpable. Run gclife "
	                          "with sudo"
	                        : "gclife lacks CAP_SYS_PTRACE. In a container, add that "
	                          "capability, or run gclife on the host";
	return fail(error, "no permission to trace %s: %s", image->title, cause);
}

pid_t running_living_thread(pid_t pid)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/task", pid);
	g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
	for (const char *name; folder && (name = g_dir_read_name(folder));) {
		const pid_t thread = (pid_t)g_ascii_strtoll(name, NULL, 10);
		if (!proc_status(thread).has_ended)
			return thread;
	}
	return 0;
}

static void close_running(struct image *image)
{
	struct running *running = image->source;
	running_release(image);
	if (running->pages >= 0)
		close(running->pages);
	g_free(running);
}

struct image *running_open(pid_t pid, GError **error)
{
	const pid_t thread = running_living_thread(pid);
	if (!thread) {
		fail(error, "no process has the id %d", pid);
		return NULL;
	}
	g_autofree char *pages = g_strdup_printf("/proc/%d/pagemap", thread);
	const struct running running = {thread, .pages = open(pages, O_RDONLY | O_CLOEXEC)};
	const struct proc_status status = proc_status(proc_status(thread).process);
	size_t size = 0;
	g_autofree char *auxiliary = proc_read(thread, "auxv", &size);
	struct image *image = image_new();
	image->pid = status.process;
	image->own_pid = status.own_pid;
	image->title = g_strdup_printf("process %d", image->pid);
	image_take_auxiliary(image, auxiliary, size);
	image->read = read_memory;
	image->list_used = list_used;
	image->close = close_running;
	image->source = g_memdup2(&running, sizeof running);
	read_mappings(image);
	if (read_memory(image, image->entry, &(char){0}, 1) || errno != EPERM)
		return image;
	explain_refusal(image, error);
	image_free(image);
	return NULL;
}

/* The holder has a session of its own and takes no signal, so Ctrl-C does not reach it. */
static int start_holder(const struct image *image, int channel, pid_t *holder)
{
	g_autofree char *pid = g_strdup_printf("%d", image->pid);
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t all;
	sigfillset(&all);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, channel, STDIN_FILENO);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &all);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK);
	const int error = posix_spawn(holder, "/proc/self/exe", &actions, &attributes,
	                              (char *[]){HOLDER_PROGRAM, pid, NULL}, environ);
	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	return error;
}

/* Returns an errno. Ctrl-Z is held back, since it would leave the process stopped too. */
static int ask_holder(struct image *image)
{
	struct running *running = image->source;
	struct holder_answer answer;
	sigset_t suspending;
	int ends[2];
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
		return errno;
	const int error = start_holder(image, ends[1], &running->holder);
	close(ends[1]);
	if (error) {
		close(ends[0]);
		return error;
	}
	sigemptyset(&suspending);
	sigaddset(&suspending, SIGTSTP);
	pthread_sigmask(SIG_BLOCK, &suspending, &running->usual_signals);
	running->channel = fdopen(ends[0], "r");
	if (send(ends[0], "", 1, MSG_NOSIGNAL) != 1 ||
	    fread(&answer, sizeof answer, 1, running->channel) != 1)
		return EPIPE;
	running->stopped_at = answer.began;
	g_array_set_size(image->threads, answer.threads);
	if (fread(image->threads->data, sizeof(struct image_thread), answer.threads,
	          running->channel) != answer.threads)
		return EPIPE;
	return answer.error;
}

bool running_stop(struct image *image, GError **error)
{
	struct running *running = image->source;
	const int cause = ask_holder(image);
	const pid_t thread = cause ? 0 : running_living_thread(image->pid);
	if (thread && running_is_same(image)) {
		running->thread = thread;
		read_mappings(image);
		return true;
	}
	running_release(image);
	if (cause == EPERM)
		return explain_refusal(image, error);
	if (cause == ETIMEDOUT)
		return fail(error,
		            "%s has a thread that did not stop within five seconds, as when it "
		            "waits for a disk or is frozen; try again",
		            image->title);
	return cause ? fail(error, "cannot stop %s: %s", image->title, g_strerror(cause))
	             : fail(error, "%s has ended, or has started another program", image->title);
}

uint64_t running_release(struct image *image)
{
	struct running *running = image->source;
	if (!running->holder)
		return 0;
	(void)fclose(running->channel);
	while (waitpid(running->holder, NULL, 0) < 0 && errno == EINTR)
		continue;
	running->holder = 0;
	pthread_sigmask(SIG_SETMASK, &running->usual_signals, NULL);
	return (uint64_t)(g_get_monotonic_time() - running->stopped_at) * 1000;
}

/* On overlayfs and btrfs, a mapping and stat() give different devices for one file. */
static bool is_mapped_file(const char *path, const struct mapping *mapping, bool checks_device)
{
	struct stat file;
	return stat(path, &file) == 0 && S_ISREG(file.st_mode) && file.st_ino == mapping->inode &&
	       (!checks_device || file.st_dev == mapping->device) && access(path, R_OK) == 0;
}

char *running_file_of(pid_t thread, const struct mapping *mapping)
{
	if (is_mapped_file(mapping->path, mapping, proc_differs(thread, "root")))
		return g_strdup(mapping->path);
	char *paths[] = {g_strdup_printf("/proc/%d/exe", thread),
	                 g_strdup_printf("/proc/%d/root%s", thread, mapping->path),
	                 g_strdup_printf("/proc/%d/map_files/%" G_GINT64_MODIFIER
	                                 "x-%" G_GINT64_MODIFIER "x",
	                                 thread, mapping->range.start, mapping->range.end)};
	char *found = NULL;
	for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
		if (!found && is_mapped_file(paths[i], mapping, false))
			found = paths[i];
		else
			g_free(paths[i]);
	return found;
}

char *running_file(const struct image *image, const struct mapping *mapping)
{
	return running_file_of(((const struct running *)image->source)->thread, mapping);
}
