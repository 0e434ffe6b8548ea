#include "homonyms.h"

/* The things that have one name. */
struct family {
	struct homonyms *all;
	struct plain_name name;
	GPtrArray *members;
	bool is_named; /* the members' shown names are up to date */
};

struct homonym {
	struct family *family;
	struct home home;
	const char *found; /* its source file, if a search has found that */
	bool was_searched;
	const char *path; /* the path in its prefix; null if no path tells it apart */
	const char *shown;
};

struct homonyms {
	struct model *model;
	GHashTable *families[NAME_KINDS]; /* by plain name */
	GHashTable *plain_names;          /* by shown name, where that differs */
	unsigned collisions;
};

static void family_free(void *family)
{
	g_ptr_array_unref(((struct family *)family)->members);
	g_free(family);
}

static void homonyms_free(struct homonyms *all)
{
	for (size_t i = 0; i < NAME_KINDS; i++)
		g_hash_table_unref(all->families[i]);
	g_hash_table_unref(all->plain_names);
	g_free(all);
}

static struct homonyms *homonyms_of(struct model *model)
{
	if (model->homonyms)
		return model->homonyms;
	struct homonyms *all = model->homonyms = g_new0(struct homonyms, 1);
	model->free_homonyms = homonyms_free;
	all->model = model;
	for (size_t i = 0; i < NAME_KINDS; i++)
		all->families[i] = g_hash_table_new_full(NULL, NULL, NULL, family_free);
	all->plain_names = g_hash_table_new(NULL, NULL);
	return all;
}

struct homonym *homonyms_enter(struct model *model, struct plain_name name, const struct home *home)
{
	struct homonyms *all = homonyms_of(model);
	struct family *family = g_hash_table_lookup(all->families[name.kind], name.text);
	if (!family) {
		family = g_new(struct family, 1);
		*family = (struct family){all, name, g_ptr_array_new_with_free_func(g_free), true};
		g_hash_table_insert(all->families[name.kind], (void *)name.text, family);
	}
	FOR_EACH (struct homonym, member, family->members)
		if (homes_are_one(&member->home, home))
			return member;
	struct homonym *added = g_new(struct homonym, 1);
	*added = (struct homonym){family, *home, .shown = name.text};
	all->collisions += family->members->len > 0;
	family->is_named = !family->members->len;
	g_ptr_array_add(family->members, added);
	return added;
}

/*
 * Chooses the path for a member's prefix. A relative path that could also be another member's is
 * used only if a search finds the file.
 */
static void choose_path(struct homonym *one)
{
	bool is_doubtful = false, is_repeated = false;
	FOR_EACH (const struct homonym, other, one->family->members) {
		if (other->home.checksum == one->home.checksum)
			continue;
		is_doubtful |= paths_may_be_one(one->home.path, other->home.path);
		is_repeated |= one->home.path == other->home.path;
	}
	if (is_doubtful && !one->was_searched) {
		one->found = home_search(&one->home);
		one->was_searched = true;
	}
	one->path = one->found ? one->found : is_repeated ? NULL : one->home.path;
}

static const char *path_of(const struct homonym *member)
{
	return member->path;
}

static const char *module_of(const struct homonym *member)
{
	return member->home.module ? member->home.module->path : NULL;
}

static size_t common_folders(const char *a, const char *b)
{
	size_t length = 0;
	for (size_t i = 0; a[i] && a[i] == b[i]; i++)
		length = a[i] == '/' ? i + 1 : length;
	return length;
}

/* Whether another member's file has the same name, and its folder is not known. */
static bool has_lost_namesake(const struct homonym *one)
{
	FOR_EACH (const struct homonym, other, one->family->members)
		if (!other->path && other->home.path &&
		    path_ends_with(one->path, basename(other->home.path)))
			return true;
	return false;
}

/*
 * Returns the shortest end of the member's path that no other member's path has. It never includes
 * the folders that all members share, because those differ from one checkout to the next.
 */
static char *shortest_tail(const struct homonym *one,
                           const char *(*path_in)(const struct homonym *))
{
	const char *path = path_in(one), *tail = basename(path);
	size_t shared = SIZE_MAX;
	FOR_EACH (const struct homonym, other, one->family->members) {
		const char *rival = path_in(other);
		if (rival && strcmp(rival, path) != 0 && path_ends_with(rival, basename(path)))
			shared = MIN(shared, common_folders(path, rival));
	}
	if (shared == SIZE_MAX)
		shared = (size_t)(tail - path);
	if (path_in == path_of && has_lost_namesake(one) && tail > path + 1)
		for (tail--; tail > path && tail[-1] != '/';)
			tail--;
	FOR_EACH (const struct homonym, other, one->family->members) {
		const char *rival = path_in(other);
		while (rival && strcmp(rival, path) != 0 && path_ends_with(rival, tail)) {
			if (tail <= path + shared)
				return g_strconcat(*tail == '/' ? "" : "./", path_without_dot(tail),
				                   NULL);
			for (tail--; tail > path && tail[-1] != '/';)
				tail--;
		}
	}
	return g_strdup(tail);
}

/* Compares a member with its rivals: the members that its path does not tell it from. */
struct rivalry {
	unsigned rank; /* its position among the rivals, from 1 */
	bool has_twin, has_other_file, shares_scope, shares_module, shares_file_name;
};

static struct rivalry rivalry_of(const struct homonym *one)
{
	struct rivalry rivalry = {.rank = 1};
	FOR_EACH (const struct homonym, other, one->family->members) {
		if (other == one)
			continue;
		rivalry.shares_file_name |= other->home.path == one->home.path;
		if (other->path != one->path) {
			rivalry.has_other_file = true;
			continue;
		}
		rivalry.has_twin = true;
		rivalry.shares_scope |= other->home.scope == one->home.scope;
		rivalry.shares_module |= g_strcmp0(module_of(other), module_of(one)) == 0;
		rivalry.rank += other->home.unit != one->home.unit
		                        ? other->home.unit < one->home.unit
		                        : other->home.address < one->home.address;
	}
	return rivalry;
}

static char *prefix_of(const struct homonym *one)
{
	const struct home *home = &one->home;
	const struct rivalry rivalry = rivalry_of(one);
	const struct plain_name name = one->family->name;
	g_autofree char *file = one->path    ? shortest_tail(one, path_of)
	                        : home->path ? g_strdup(path_without_dot(home->path))
	                                     : NULL,
	                *module = home->module ? shortest_tail(one, module_of) : NULL;
	const char *place = file ? file : module ? module : "";
	const bool needs_file = file && (rivalry.has_other_file || name.file_end);
	if (!rivalry.has_twin && (one->path || !rivalry.shares_file_name || !home->checksum))
		return g_strdup(place);
	if (home->scope && !rivalry.shares_scope)
		return needs_file || g_ascii_isdigit(*home->scope)
		               ? g_strconcat(place, ":", home->scope, NULL)
		               : g_strdup(home->scope);
	if (module && !rivalry.shares_module)
		return g_strjoin(":", module, needs_file ? file : NULL, NULL);
	return home->checksum && !one->path ? g_strdup_printf("%s#%08x", place, home->checksum)
	                                    : g_strdup_printf("%s#%u", place, rivalry.rank);
}

static char *with_prefix(struct plain_name name, const char *prefix)
{
	if (name.file_start == name.file_end)
		return g_strconcat(prefix, ":", name.text, NULL);
	return g_strdup_printf("%.*s%s%s", (int)name.file_start, name.text, prefix,
	                       name.text + name.file_end);
}

/* Returns whether `shown` is already another member's name, or the plain name of something else. */
static bool is_taken(const struct homonym *one, const char *shown, GHashTable *given_out)
{
	const struct family *family = one->family,
	                    *namesake = g_hash_table_lookup(
	                            family->all->families[family->name.kind], shown);
	return g_hash_table_contains(given_out, shown) ||
	       (namesake && (namesake->members->len > 1 ||
	                     !homes_are_one(&((struct homonym *)namesake->members->pdata[0])->home,
	                                    &one->home)));
}

static void name_member(struct homonym *one, GHashTable *given_out)
{
	struct family *family = one->family;
	g_autofree char *prefix = prefix_of(one);
	for (unsigned number = 1;; number++) {
		g_autofree char *numbered = g_strdup_printf("%s#%u", prefix, number),
		                *shown = with_prefix(family->name, number > 1 ? numbered : prefix);
		one->shown = model_text(family->all->model, shown);
		if (!is_taken(one, one->shown, given_out))
			break;
	}
	g_hash_table_add(given_out, (void *)one->shown);
	g_hash_table_insert(family->all->plain_names, (void *)one->shown,
	                    (void *)family->name.text);
}

const char *homonym_name(struct homonym *homonym)
{
	struct family *family = homonym->family;
	if (family->is_named)
		return homonym->shown;
	g_autoptr(GHashTable) given_out = g_hash_table_new(NULL, NULL);
	FOR_EACH (struct homonym, member, family->members)
		choose_path(member);
	FOR_EACH (struct homonym, member, family->members)
		name_member(member, given_out);
	family->is_named = true;
	return homonym->shown;
}

const char *homonyms_plain(const struct model *model, const char *shown)
{
	const char *plain =
	        model->homonyms ? g_hash_table_lookup(model->homonyms->plain_names, shown) : NULL;
	return plain ? plain : shown;
}

unsigned homonyms_collisions(const struct model *model)
{
	return model->homonyms ? model->homonyms->collisions : 0;
}

static bool file_fits(const char *file, const struct home *home)
{
	const char *number = strrchr(file, '#');
	if (number)
		return home->checksum && g_ascii_strtoull(number + 1, NULL, 16) == home->checksum;
	if (!home->path || !paths_may_be_one(home->path, file))
		return false;
	const char *found =
	        path_ends_with(home->path, path_without_dot(file)) ? home->path : home_search(home);
	return found && path_ends_with(found, path_without_dot(file));
}

bool name_fits_home(const char *given, struct plain_name name, const struct home *home)
{
	g_autofree char *end = name.file_end ? g_strdup(name.text + name.file_end)
	                                     : g_strconcat(":", name.text, NULL);
	if (strlen(given) <= name.file_start + strlen(end) || !g_str_has_suffix(given, end) ||
	    strncmp(given, name.text, name.file_start) != 0)
		return false;
	g_autofree char *prefix =
	        g_strndup(given + name.file_start, strlen(given) - name.file_start - strlen(end));
	g_auto(GStrv) parts = g_strsplit(prefix, ":", 0);
	for (char **part = parts; *part; part++)
		if (!file_fits(*part, home) && g_strcmp0(*part, home->scope) != 0 &&
		    !(home->module && path_ends_with(home->module->path, path_without_dot(*part))))
			return false;
	return true;
}

bool homonym_fits(const struct homonym *homonym, const char *given)
{
	return name_fits_home(given, homonym->family->name, &homonym->home);
}
