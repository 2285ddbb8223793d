#include "runner/grade/intake/layout.h"

#include <string.h>

#include "runner/data/fields.h"

// The items in one file, folder or archive.
typedef struct {
    const DownloadItem *first, *end;
    char *name;
    size_t inside; // where the rest of each item's path begins
    bool is_file;
} Group;

typedef VEC(Group) Groups;

typedef struct {
    Database *grades;
    OwnedItems *owned_items;
    const char *input_stem;
} LayoutReader;

#define EACH_ITEM(item, group) for (const DownloadItem *item = (group)->first; item < (group)->end; item++)

static Groups split_group(const Group *parent) {
    Groups groups = {0};
    EACH_ITEM(item, parent) {
        const char *rest = item->path + strnlen(item->path, parent->inside);
        size_t length = strcspn(rest, "/");
        Group *last = groups.count ? &VEC_LAST(&groups) : NULL;
        if (!last || strlen(last->name) != length || strncmp(last->name, rest, length))
            VEC_PUSH(&groups, (Group){item, item, xstrndup(rest, length), parent->inside + length + 1, true});
        VEC_LAST(&groups).end = item + 1;
        if (rest[length]) VEC_LAST(&groups).is_file = false;
    }
    return groups;
}

static void groups_free(Groups *groups) {
    VEC_EACH(group, groups) free(group->name);
    VEC_FREE(groups);
}

static bool holds_work(const Group *group) {
    EACH_ITEM(item, group) {
        if (item->source || item->problem) return true;
    }
    return false;
}

// Canvas gives only files, so a folder with such a name is more likely to be a student's with a date in it.
static bool parse_platform(const Group *group, bool folders_too, PlatformName *parsed) {
    if (!platform_name_parse(group->name, parsed)) return false;
    if (parsed->origin != ORIGIN_CANVAS || folders_too || group->is_file || name_is_archive(group->name)) return true;
    platform_name_free(parsed);
    return false;
}

// How many students a platform's names tell apart here: 0, 1, or 2 for more.
static int count_platform_students(const Groups *groups) {
    SCOPED_FREE char *first_id = NULL;
    VEC_EACH(group, groups) {
        SCOPED(platform_name_free) PlatformName name = {0};
        if (!parse_platform(group, false, &name)) continue;
        if (!first_id) first_id = xstrdup(name.id);
        if (strcmp(first_id, name.id)) return 2;
    }
    return first_id ? 1 : 0;
}

static const DownloadItem *find_manifest(const Group *group) {
    EACH_ITEM(item, group) {
        if (item->source && !strcmp(item->path + strnlen(item->path, group->inside), BUNDLE_MANIFEST)) return item;
    }
    return NULL;
}

// Two students answer the same exercise; one student's folders do not.
static bool repeats_a_file(const Groups *groups) {
    json_auto_t *earlier = json_object();
    VEC_EACH(group, groups) {
        EACH_ITEM(item, group) {
            if (item->source && json_object_get(earlier, path_name(item->path))) return true;
        }
        EACH_ITEM(item, group) {
            if (item->source) json_object_set_nocheck(earlier, path_name(item->path), json_true());
        }
    }
    return false;
}

static bool is_download(const Group *group) {
    SCOPED(groups_free) Groups inner = split_group(group);
    return count_platform_students(&inner) > 0;
}

static size_t count_working(const Groups *groups) {
    size_t count = 0;
    VEC_EACH(group, groups) count += holds_work(group);
    return count;
}

// Whether this group, the only one with any work, holds the class and is no student.
static bool is_wrapper(const LayoutReader *reader, const Group *group) {
    if (group->is_file || find_manifest(group)) return false;
    SCOPED(groups_free) Groups inner = split_group(group);
    size_t loose = 0, working = count_working(&inner);
    VEC_EACH(child, &inner) loose += child->is_file && child->first->source;
    if (count_platform_students(&inner) > 0) return true;
    if (2 * loose >= working) return false;
    if (string_equal(group->name, reader->input_stem) || repeats_a_file(&inner)) return true;
    VEC_EACH(child, &inner) {
        if (holds_work(child) && (working > 1 ? find_manifest(child) != NULL : is_wrapper(reader, child))) return true;
    }
    return false;
}

static char *manifest_student(const LayoutReader *reader, const Group *group) {
    const DownloadItem *manifest = find_manifest(group);
    if (!manifest) return NULL;
    SCOPED(text_free) Text text = {0};
    store_read_source(reader->grades, manifest->source, &text);
    json_auto_t *json = json_loads(text_string(&text), 0, NULL);
    const char *student = field_string(json, "student");
    return student && *student && strlen(student) < 256 ? xstrdup(student) : NULL;
}

static void add_owned_items(const LayoutReader *reader, const Group *group, const PlatformName *owner) {
    EACH_ITEM(item, group) {
        bool itself = strlen(item->path) < group->inside;
        OwnedItem owned = {item, xstrdup(itself && owner->file ? owner->file : path_name(item->path)), *owner};
        owned.owner.id = string_copy(owner->id);
        owned.owner.person = string_copy(owner->person);
        owned.owner.file = NULL;
        VEC_PUSH(reader->owned_items, owned);
    }
}

static char *plain_student(const LayoutReader *reader, const Group *group) {
    if (!name_is_archive(group->name)) return group->is_file ? NULL : xstrdup(group->name);
    char *named = manifest_student(reader, group);
    return named ? named : name_stem(group->name);
}

static void read_class(const LayoutReader *reader, const Group *class) {
    SCOPED(groups_free) Groups groups = split_group(class);
    bool platform = count_platform_students(&groups) > 0, alone = count_working(&groups) == 1;
    // Such as one for each section. It takes all of them, because a student can name their own files like a download.
    bool downloads = !platform;
    VEC_EACH(group, &groups) downloads = downloads && (!holds_work(group) || is_download(group));
    VEC_EACH(group, &groups) {
        SCOPED(platform_name_free) PlatformName owner = {0};
        bool named = parse_platform(group, platform, &owner);
        if (!named && holds_work(group) && (downloads || (alone && is_wrapper(reader, group)))) {
            read_class(reader, group);
            continue;
        }
        if (!named) owner.id = plain_student(reader, group);
        add_owned_items(reader, group, &owner);
    }
}

static int compare_owners(const void *left_item, const void *right_item) {
    const OwnedItem *left = left_item, *right = right_item;
    int order = strcmp(left->owner.id ? left->owner.id : "", right->owner.id ? right->owner.id : "");
    return order ? order : (left->item > right->item) - (left->item < right->item);
}

void layout_read(const DownloadItems *items, const char *input, const char *student, Database *grades,
                 OwnedItems *owned_items) {
    if (!items->count) return;
    SCOPED_FREE char *stem = path_is_folder(input) ? NULL : name_stem(path_name(input));
    LayoutReader reader = {grades, owned_items, stem};
    Group everything = {.first = items->items, .end = items->items + items->count};
    SCOPED(platform_name_free)
    PlatformName owner = {.origin = student ? ORIGIN_INSTRUCTOR : ORIGIN_FOLDER,
                          .id = student ? xstrdup(student) : manifest_student(&reader, &everything)};
    if (owner.id)
        add_owned_items(&reader, &everything, &owner);
    else
        read_class(&reader, &everything);
    VEC_SORT(owned_items, compare_owners);
}

void owned_items_free(OwnedItems *owned_items) {
    VEC_EACH(owned, owned_items) {
        free(owned->file);
        platform_name_free(&owned->owner);
    }
    VEC_FREE(owned_items);
}
