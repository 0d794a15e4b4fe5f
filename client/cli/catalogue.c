/* randc list and randc info. */
#include "client/cli/catalogue.h"

#include "client/cli/commands.h"
#include "core/catalogue.h"
#include "core/names.h"
#include "core/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    LINE_WIDTH = 80,
    FIELD_BYTES = 1024
};

const randd_engine_info *rd_find_engine(const randd_server_info *info, const char *name)
{
    const randd_engine_info *const *engine = info->engines;
    while (*engine && strcmp((*engine)->name, name) != 0)
        engine++;
    return *engine;
}

const randd_distribution_info *rd_find_distribution(const randd_server_info *info, const char *name,
                                                    const char *engine)
{
    for (const randd_distribution_info *const *entry = info->distributions; *entry; entry++)
        for (const char *const *served = (*entry)->engines; *served; served++)
            if (strcmp((*entry)->name, name) == 0 &&
                strcmp(*served, engine ? engine : rd_engine_find(NULL)->name) == 0)
                return *entry;
    return NULL;
}

bool rd_entry_takes_arrays(const randd_distribution_info *entry)
{
    const rd_engine *engine = *entry->engines ? rd_engine_find(*entry->engines) : NULL;
    const rd_distribution *known = engine ? rd_catalogue_find(entry->name, engine, NULL) : NULL;
    return known && rd_takes_arrays(known);
}

/* Prints a label and, beside it, text that wraps at spaces. */
static void print_field(const char *label, int indent, const char *text)
{
    int column = printf("%s", label);
    bool line_has_text = false;
    while (*(text += strspn(text, " "))) {
        int length = (int)strcspn(text, " ");
        if (line_has_text && column + 1 + length > LINE_WIDTH) {
            putchar('\n');
            column = 0;
        }
        int gap = column < indent ? indent - column : column > 0;
        column += printf("%*s%.*s", gap, "", length, text);
        line_has_text = true;
        text += length;
    }
    putchar('\n');
}

static void print_item(const char *name, const char *text)
{
    char label[FIELD_BYTES] = "";
    rd_text_append(label, sizeof label, "  %s", name);
    print_field(label, 28, text);
}

static void print_list(const char *label, int indent, const char *const *items)
{
    char text[FIELD_BYTES] = "";
    for (; *items; items++)
        rd_text_append_item(text, sizeof text, *items);
    print_field(label, indent, *text ? text : "none");
}

static void print_distributions(const randd_server_info *info, const char *engine)
{
    puts("Distributions ('randc list NAME' gives the details):");
    for (const randd_distribution_info *const *entry = info->distributions; *entry; entry++) {
        if (rd_find_distribution(info, (*entry)->name, engine) != *entry)
            continue;
        char text[FIELD_BYTES] = "";
        for (const randd_parameter_info *const *each = (*entry)->parameters; *each; each++) {
            rd_text_append(text, sizeof text, " %s", (*each)->name);
            if ((*each)->default_value)
                rd_text_append(text, sizeof text, "=%s", (*each)->default_value);
        }
        print_item((*entry)->name, text);
    }
}

static void print_engine(const randd_engine_info *engine)
{
    char text[FIELD_BYTES] = "";
    rd_text_append(text, sizeof text, "%s%s", engine->summary,
                   engine->unavailable ? " Not served here." : "");
    print_item(engine->name, text);
}

/* Of every engine and the default one's distributions, or of only one engine. */
static void print_overview(const randd_server_info *info, const randd_engine_info *only)
{
    print_distributions(info, only ? only->name : NULL);
    puts(only ? "\nEngine:" : "\nEngines:");
    for (const randd_engine_info *const *engine = info->engines; *engine; engine++)
        if (!only || *engine == only)
            print_engine(*engine);
}

static void print_entry(const randd_distribution_info *entry)
{
    const int indent = 14;
    print_field(entry->name, indent, entry->summary);
    for (const randd_parameter_info *const *each = entry->parameters; *each; each++) {
        const randd_parameter_info *parameter = *each;
        char label[FIELD_BYTES] = "", text[FIELD_BYTES] = "";
        rd_text_append(label, sizeof label, "  %s=", parameter->name);
        rd_text_append(text, sizeof text, "%s, %s%s: %s", parameter->type,
                       parameter->default_value ? "default " : "required",
                       parameter->default_value ? parameter->default_value : "", parameter->range);
        print_field(label, indent, text);
    }
    if (rd_entry_takes_arrays(entry))
        print_field("  arrays", indent,
                    "a list or @FILE in the place of a number gives one for each value");
    print_list("  --dtype", indent, entry->dtypes);
    print_list("  --engine", indent, entry->engines);
    if (*entry->reach)
        print_field("  reach", indent, entry->reach);
}

randd_status rd_command_list(randd_client *client, const rd_options *options, rd_error *error)
{
    const randd_server_info *info;
    if (rd_forward_status(client, randd_describe(client, &info), error) != RANDD_OK)
        return error->status;
    const char *name = options->word_count > 1 ? options->words[1] : NULL;
    const randd_engine_info *engine = name ? rd_find_engine(info, name) : NULL;
    if (!name || engine) {
        print_overview(info, engine);
        return RANDD_OK;
    }
    rd_names known = {.given = name};
    size_t found = 0;
    for (const randd_distribution_info *const *entry = info->distributions; *entry; entry++) {
        rd_names_add(&known, (*entry)->name);
        if (strcmp((*entry)->name, name) != 0)
            continue;
        if (found++)
            putchar('\n');
        print_entry(*entry);
    }
    if (found)
        return RANDD_OK;
    if (rd_catalogue_find(name, NULL, NULL) || (*name && rd_engine_find(name)))
        return rd_fail(error, RANDD_ERR_UNSUPPORTED,
                       "%s (%.64s) lacks '%s': this needs a later release of randd, or --server "
                       "local",
                       info->address, info->software, name);
    return rd_fail(error, RANDD_ERR_UNKNOWN_NAME,
                   "unknown distribution '%.64s'; %s'randc list' shows them all", name, known.hint);
}

randd_status rd_command_info(randd_client *client, const rd_options *options, rd_error *error)
{
    (void)options;
    const randd_server_info *info;
    if (rd_forward_status(client, randd_describe(client, &info), error) != RANDD_OK)
        return error->status;
    const int indent = 18;
    printf("server:           %s\n"
           "software:         %s\n"
           "backend:          %s\n"
           "protocol version: %" PRIu32 "\n"
           "stream version:   %" PRIu32 "\n",
           info->address, info->software, info->backend, info->protocol_version,
           info->stream_version);
    if (info->max_requests)
        printf("max requests:     %" PRIu32 "\n"
               "max frame bytes:  %" PRIu64 "\n",
               info->max_requests, info->max_frame_bytes);
    /* On one line, for scripts. */
    char features[FIELD_BYTES] = "";
    for (const char *const *feature = info->features; *feature; feature++)
        rd_text_append_item(features, sizeof features, *feature);
    printf("features:         %s\n", *features ? features : "none");

    char served[FIELD_BYTES] = "";
    const char *reason = NULL;
    for (const randd_engine_info *const *engine = info->engines; *engine; engine++) {
        if ((*engine)->unavailable)
            reason = (*engine)->unavailable;
        else
            rd_text_append_item(served, sizeof served, (*engine)->name);
    }
    print_field("engines:", indent, served);
    if (info->curand_version)
        printf("cuRAND version:   %" PRIu32 "\n", info->curand_version);
    if (reason)
        print_field("other engines:", indent, reason);
    return RANDD_OK;
}
