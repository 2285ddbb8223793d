#include "runner/grade/intake/intake.h"

#include <string.h>

#include "runner/build/key.h"
#include "runner/grade/intake/copies.h"
#include "runner/grade/intake/layout.h"

enum { NAMES_LISTED = 8 };

// What the course itself has for one exercise.
typedef struct {
    bool known;
    Text starter;
    Original solution;
} Reference;

typedef struct {
    Database *grades;
    int64_t round;
    const Assignment *assignment;
    const Course *course;
    Course listed; // has an exercise for each of the assignment's other file names, to match them in the same way
    Reference *references; // one for each exercise
    bool amending;
} Intake;

// One student's files.
typedef struct {
    const OwnedItem *first, *end;
    const Exercise **answers; // for each of them, or NULL
    bool *answered;           // for each exercise
    const Exercise *guessed;  // the one that is answered by files of another name, or NULL
    VEC(char *) others;       // the names of the files that are no answers, sorted by compare_names
    Student *student;
} StudentFiles;

typedef VEC(const OwnedItem *) Candidates;

#define EACH_OWNED_ITEM(owned, files) for (const OwnedItem *owned = (files)->first; owned < (files)->end; owned++)

static void add_notice(const Intake *intake, const OwnedItem *owned, bool serious, const char *cause) {
    Notice notice = {NOTICE_INTAKE, owned->owner.id, owned->item->path, (char *)cause, serious};
    grades_add_notice(intake->grades, intake->round, &notice);
}

static const Reference *reference_for(const Intake *intake, const Exercise *exercise) {
    Reference *reference = &intake->references[exercise - intake->course->exercises.items];
    if (reference->known) return reference;
    SCOPED(text_free) Text solution = {0};
    file_read_source(exercise->starter_path, COURSE_FILE_LIMIT, &reference->starter, IGNORE_ERROR);
    file_read_source(exercise->solution_path, COURSE_FILE_LIMIT, &solution, IGNORE_ERROR);
    original_learn(&reference->solution, &reference->starter, &solution);
    reference->known = true;
    return reference;
}

// Higher is better. Only a Canvas number, and never a date in an archive, says which of two files is newer.
typedef struct {
    uint64_t upload;
    bool in_workspace, edited;
} Rank;

static Rank rank_of(const OwnedItem *owned, int64_t starter) {
    SCOPED_FREE char *folder = path_folder(owned->item->path), *above = path_folder(folder);
    bool in_workspace = !strcmp(path_name(folder), "work") || !strcmp(path_name(above), "work");
    return (Rank){owned->owner.upload, in_workspace, !owned->item->source || owned->item->source != starter};
}

// Why the first is taken over the second, or NULL. A whole checkout also has starters, solutions and checkers.
static const char *preference(Rank first, Rank second) {
    if (first.upload != second.upload && first.upload && second.upload)
        return first.upload > second.upload ? "not used: a later upload answers the same exercise" : NULL;
    if (first.in_workspace != second.in_workspace)
        return first.in_workspace ? "not used: the file in the work folder answers this exercise" : NULL;
    return first.edited && !second.edited ? "not used: it is the unchanged starter" : NULL;
}

static void drop_outranked(const Intake *intake, Candidates *candidates, int64_t starter) {
    Rank best = rank_of(candidates->items[0], starter);
    VEC_EACH(owned, candidates) {
        if (preference(rank_of(*owned, starter), best)) best = rank_of(*owned, starter);
    }
    size_t kept = 0;
    VEC_EACH(owned, candidates) {
        const char *cause = preference(best, rank_of(*owned, starter));
        if (cause)
            add_notice(intake, *owned, false, cause);
        else
            candidates->items[kept++] = *owned;
    }
    candidates->count = kept;
}

static void add_listed(Text *list, size_t index, const char *name) {
    if (index <= NAMES_LISTED) text_addf(list, "%s%s", index ? ", " : "", index < NAMES_LISTED ? name : "...");
}

static char *find_rivalry(const Candidates *candidates) {
    SCOPED(text_free) Text paths = {0};
    bool differ = false;
    for (size_t i = 0; i < candidates->count; i++) {
        differ |= candidates->items[i]->item->source != candidates->items[0]->item->source;
        add_listed(&paths, i, candidates->items[i]->item->path);
    }
    return differ ? xasprintf("%zu files answer it, and they differ: %s", candidates->count, paths.data) : NULL;
}

static int compare_names(const void *left, const void *right) {
    return strcasecmp(*(char *const *)left, *(char *const *)right);
}

// Only the one file is compiled. Work that is split over several could be right, so it must not just fail.
static char *find_own_header(const StudentFiles *files, const Text *source) {
    const char *start = text_string(source);
    for (const char *at = start; (at = strstr(at, "include")); at++) {
        const char *quote = at + strlen("include") + strspn(at + strlen("include"), " \t"), *line = at;
        while (line > start && strchr("# \t", line[-1])) line--;
        if (*quote != '"' || (line > start && line[-1] != '\n')) continue;
        SCOPED_FREE char *header = xstrndup(quote + 1, strcspn(quote + 1, "\"\n"));
        const char *name = path_name(header);
        char **own = header[0] && files->others.count
                         ? bsearch(&name, files->others.items, files->others.count, sizeof name, compare_names)
                         : NULL;
        if (own) return xasprintf("it includes the student's own %s, and an answer is one file", *own);
    }
    return NULL;
}

static void choose_answer(const Intake *intake, const StudentFiles *files, const Exercise *exercise) {
    SCOPED_FREE Candidates candidates = {0};
    EACH_OWNED_ITEM(owned, files) {
        if (files->answers[owned - files->first] == exercise) VEC_PUSH(&candidates, owned);
    }
    if (!candidates.count) return;
    const Reference *reference = reference_for(intake, exercise);
    if (candidates.count > 1)
        drop_outranked(intake, &candidates, store_find_source(intake->grades, &reference->starter));
    const DownloadItem *item = candidates.items[0]->item;
    SCOPED(text_free) Text source = {0};
    store_read_source(intake->grades, item->source, &source);
    SCOPED_FREE char *problem = find_rivalry(&candidates);
    if (!problem && item->problem) problem = xasprintf("%s cannot be used: %s", item->path, item->problem);
    if (!problem) problem = find_own_header(files, &source);
    HandIn hand_in = {
        files->student->id,         exercise->name, item->path,
        problem ? 0 : item->source, problem,        problem ? NULL : original_compare(&reference->solution, &source)};
    grades_put_hand_in(intake->grades, intake->round, &hand_in);
}

// A file that may be an answer under the wrong extension, such as scan.cpp, scan.txt or scan.docx.
static const Exercise *resembles_answer(const Intake *intake, const OwnedItem *owned) {
    const char *dot = strrchr(owned->file, '.');
    if (!dot) return NULL; // most likely the compiled program
    SCOPED_FREE char *stem = xstrndup(owned->file, (size_t)(dot - owned->file));
    return name_match_exercise(intake->course, stem, false, IGNORE_ERROR);
}

static void add_doubt(const Intake *intake, const StudentFiles *files, const OwnedItem *owned, const char *cause) {
    add_notice(intake, owned, true, cause);
    if (!files->student->doubt) files->student->doubt = xasprintf("%s: %s", owned->item->path, cause);
}

static void list_unused(const Intake *intake, const StudentFiles *files) {
    SCOPED(text_free) Text names = {0};
    size_t count = 0;
    EACH_OWNED_ITEM(owned, files) {
        if (name_is_source(owned->file) || owned->item->problem || owned->item->source || !owned->file[0]) continue;
        const Exercise *exercise = resembles_answer(intake, owned);
        if (exercise && !files->answered[exercise - intake->course->exercises.items])
            add_doubt(intake, files, owned, "it is named after an exercise, but is not a .cu file");
        else
            add_listed(&names, count++, owned->item->path);
    }
    Notice notice = {NOTICE_INTAKE, files->student->id, names.data, "not used: not a .cu file", false};
    if (count) grades_add_notice(intake->grades, intake->round, &notice);
}

static const Exercise *match_name(const Course *course, const OwnedItem *owned, Error *error) {
    return name_match_exercise(course, owned->file, owned->owner.upload != 0, error);
}

static bool has_other_name(const Intake *intake, const StudentFiles *files, const OwnedItem *owned) {
    const Exercise *answer = files->answers[owned - files->first];
    return answer && answer != match_name(intake->course, owned, IGNORE_ERROR);
}

static const Exercise *match_file(const Intake *intake, const OwnedItem *owned) {
    if (!name_is_source(owned->file)) return NULL;
    const Exercise *named = match_name(intake->course, owned, IGNORE_ERROR);
    if (named && assignment_includes(intake->assignment, named)) return named;
    const Exercise *listed = match_name(&intake->listed, owned, IGNORE_ERROR);
    return listed ? intake->assignment->files.items[listed - intake->listed.exercises.items].exercise : named;
}

static bool has_edited_answer(const Intake *intake, const StudentFiles *files, const Exercise *exercise) {
    EACH_OWNED_ITEM(owned, files) {
        if (files->answers[owned - files->first] == exercise &&
            rank_of(owned, store_find_source(intake->grades, &reference_for(intake, exercise)->starter)).edited)
            return true;
    }
    return false;
}

// The one exercise of the assignment that has no answer but its starter, or NULL.
static const Exercise *find_only_unanswered(const Intake *intake, const StudentFiles *files) {
    const Exercise *found = NULL;
    VEC_EACH(exercise, &intake->course->exercises) {
        if (!assignment_includes(intake->assignment, exercise) || has_edited_answer(intake, files, exercise)) continue;
        if (found) return NULL;
        found = exercise;
    }
    return found;
}

// Canvas's number says which is the later copy of one file, but not which of two files is the answer.
static bool is_same_file(const OwnedItem *first, const OwnedItem *other) {
    SCOPED_FREE char *stem = xstrndup(first->file, strcspn(first->file, "."));
    Exercise named = {.name = stem};
    return first->item->source == other->item->source ||
           match_name(&(Course){.exercises = {&named, 1, 0}}, other, IGNORE_ERROR);
}

// Their own answer in the marks as they stand, or else their team's; 0 for none.
static int64_t find_earlier_source(const Intake *intake, const char *id, const Exercise *exercise) {
    int64_t round = grades_find_round(intake->grades, ROUND_CURRENT);
    SCOPED(students_free) Students found = {0};
    SCOPED(answer_free) Answer answer = {0};
    grades_students(intake->grades, round, id, &found);
    grades_answer(intake->grades, round, id, exercise->name, &answer);
    if (!answer.path && found.count && found.items->work)
        grades_answer(intake->grades, round, found.items->work, exercise->name, &answer);
    return answer.source;
}

// The instructor may correct some answers only, so a stray file among those must not displace one of the rest.
static bool would_displace(const Intake *intake, const StudentFiles *files, const OwnedItem *stray,
                           const Exercise *exercise) {
    int64_t earlier = intake->amending ? find_earlier_source(intake, stray->owner.id, exercise) : 0;
    if (!earlier || earlier == stray->item->source) return false;
    EACH_OWNED_ITEM(owned, files) {
        const Exercise *answer = files->answers[owned - files->first];
        if (answer && answer != exercise) return true;
    }
    return false;
}

// A file of any name answers the only exercise that is left, unless some other file could be that answer too.
static void guess_answer(const Intake *intake, StudentFiles *files) {
    const Exercise *left = find_only_unanswered(intake, files);
    if (!left) return;
    SCOPED_FREE Candidates strays = {0};
    const OwnedItem *shortest = NULL;
    EACH_OWNED_ITEM(owned, files) {
        if (files->answers[owned - files->first]) continue;
        if (owned->item->problem || (!name_is_source(owned->file) && resembles_answer(intake, owned) == left)) return;
        if (!name_is_source(owned->file)) continue;
        const Exercise *mentioned = name_mentions_exercise(intake->course, owned->file);
        if (mentioned && mentioned != left && assignment_includes(intake->assignment, mentioned)) return;
        if (!shortest || strlen(owned->file) < strlen(shortest->file)) shortest = owned;
        VEC_PUSH(&strays, owned);
    }
    if (!shortest || would_displace(intake, files, shortest, left)) return;
    VEC_EACH(stray, &strays) {
        if (!is_same_file(shortest, *stray)) return;
    }
    VEC_EACH(stray, &strays) files->answers[*stray - files->first] = files->guessed = left;
    files->answered[left - intake->course->exercises.items] = true;
}

static void match_files(const Intake *intake, StudentFiles *files) {
    files->answers = xcalloc((size_t)(files->end - files->first), sizeof(Exercise *));
    files->answered = xcalloc(intake->course->exercises.count, sizeof(bool));
    EACH_OWNED_ITEM(owned, files) {
        const Exercise *answer = files->answers[owned - files->first] = match_file(intake, owned);
        if (answer)
            files->answered[answer - intake->course->exercises.items] = true;
        else
            VEC_PUSH(&files->others, owned->file);
    }
    VEC_SORT(&files->others, compare_names);
    guess_answer(intake, files);
}

static void student_files_free(StudentFiles *files) {
    free(files->answers);
    free(files->answered);
    VEC_FREE(&files->others);
}

static void take_files(const Intake *intake, StudentFiles *files) {
    EACH_OWNED_ITEM(owned, files) {
        const Exercise *answer = files->answers[owned - files->first];
        Error error;
        if (answer && answer == files->guessed && has_other_name(intake, files, owned)) {
            SCOPED_FREE char *cause = xasprintf("taken for %s, the only exercise that it can answer", answer->name);
            add_notice(intake, owned, false, cause);
        } else if (!answer && owned->item->problem) {
            add_doubt(intake, files, owned, owned->item->problem);
        } else if (!answer && name_is_source(owned->file) && !match_name(intake->course, owned, &error)) {
            add_doubt(intake, files, owned, error.message);
        }
    }
    VEC_EACH(exercise, &intake->course->exercises) choose_answer(intake, files, exercise);
    list_unused(intake, files);
}

static Key digest_of(const Intake *intake, const StudentFiles *files) {
    Key key = {0};
    VEC_EACH(exercise, &intake->course->exercises) key_add(&key, exercise->name);
    EACH_OWNED_ITEM(owned, files) {
        key_add(&key, owned->item->path);
        key_add(&key, owned->item->problem);
        key_add_bytes(&key, &owned->item->source, sizeof owned->item->source);
        if (has_other_name(intake, files, owned)) key_add(&key, files->answers[owned - files->first]->name);
    }
    return key;
}

static void take_student(const Intake *intake, StudentFiles *files) {
    const PlatformName *owner = &files->first->owner;
    SCOPED(students_free) Students found = {0};
    grades_students(intake->grades, intake->round, owner->id, &found);
    Key digest = digest_of(intake, files);
    bool amends = found.count && intake->amending;
    if (found.count && !amends && string_equal(found.items->digest, digest.hex)) return;
    if (!amends) {
        students_free(&found);
        grades_remove_student(intake->grades, intake->round, owner->id);
        VEC_PUSH(&found, (Student){.id = xstrdup(owner->id),
                                   .origin = owner->origin,
                                   .given_name = string_copy(owner->person),
                                   .digest = xstrdup(digest.hex)});
        EACH_OWNED_ITEM(owned, files) found.items->marked_late |= owned->owner.late;
    }
    files->student = found.items;
    free(files->student->doubt); // the instructor has now looked
    files->student->doubt = NULL;
    take_files(intake, files);
    grades_put_student(intake->grades, intake->round, files->student);
}

// The policy decides whether Moodle's folders are teams'. A newer download goes by what it found in the earlier one.
static void name_teams(OwnedItems *owned_items) {
    VEC_EACH(owned, owned_items) {
        if (owned->owner.origin != ORIGIN_MOODLE) continue;
        SCOPED_FREE char *number = owned->owner.id;
        owned->owner.id = xasprintf(GROUP_ID_PREFIX "%s", number);
        owned->owner.origin = ORIGIN_MOODLE_TEAM;
    }
}

// Returns how many students there were.
static size_t take_items(const Intake *intake, const OwnedItems *owned_items) {
    size_t students = 0;
    if (!intake->amending) grades_remove_unowned_notices(intake->grades, intake->round);
    for (size_t i = 0, end = 0; i < owned_items->count; i = end) {
        const OwnedItem *owned = &owned_items->items[i];
        end = i + 1;
        if (owned->item->problem && !owned->owner.id) {
            add_notice(intake, owned, true, owned->item->problem);
        } else if (!owned->owner.id) {
            if (owned->item->source) add_notice(intake, owned, true, "it lies in no student's folder");
        } else {
            while (end < owned_items->count && string_equal(owned_items->items[end].owner.id, owned->owner.id)) end++;
            SCOPED(student_files_free) StudentFiles files = {.first = owned, .end = owned_items->items + end};
            match_files(intake, &files);
            take_student(intake, &files);
            students++;
        }
    }
    return students;
}

bool intake_read(Database *grades, int64_t round, const Assignment *assignment, const char *input, const char *student,
                 Error *error) {
    const Course *course = &assignment->course;
    Intake intake = {grades,
                     round,
                     assignment,
                     course,
                     .amending = student != NULL,
                     .references = xcalloc(course->exercises.count, sizeof(Reference))};
    VEC_EACH(file, &assignment->files) VEC_PUSH(&intake.listed.exercises, (Exercise){.name = file->stem});
    SCOPED(download_items_free) DownloadItems items = {0};
    SCOPED(owned_items_free) OwnedItems owned_items = {0};
    bool read = unpack(input, grades, &items, error);
    if (read && student && !items.count) VEC_PUSH(&items, (DownloadItem){.path = xstrdup("")});
    if (read) layout_read(&items, input, student, grades, &owned_items);
    if (grades_has_team_folders(grades, round)) name_teams(&owned_items);
    if (read && !take_items(&intake, &owned_items))
        read = error_set(error,
                         "%s holds no student's work. It should hold a folder or a `warpbook submit` zip for each "
                         "student, or be a Canvas or Moodle download. For one student's files, add --student ID",
                         input);
    for (size_t i = 0; i < course->exercises.count; i++) {
        text_free(&intake.references[i].starter);
        original_free(&intake.references[i].solution);
    }
    free(intake.references);
    VEC_FREE(&intake.listed.exercises);
    return read;
}
