#include "client/lib/sources/servers.h"

#include "client/lib/failover.h"

#include <stdlib.h>
#include <string.h>

static randd_status add(rd_servers *servers, const rd_address *address, rd_error *error)
{
    if (address->kind == RD_ADDRESS_LOCAL) {
        if (!servers->has_local)
            servers->before_local = servers->all;
        servers->has_local = true;
        return RANDD_OK;
    }
    if (servers->count == RD_MAX_DAEMONS)
        return rd_fail(error, RANDD_ERR_INVALID, "more than %d daemons are listed", RD_MAX_DAEMONS);
    rd_server *daemons = realloc(servers->daemons, (servers->count + 1) * sizeof *daemons);
    if (!daemons)
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory");
    servers->daemons = daemons;
    uint64_t bit = UINT64_C(1) << servers->count;
    servers->all |= bit;
    servers->on_unix |= address->kind == RD_ADDRESS_UNIX ? bit : 0;
    rd_server *added = &daemons[servers->count++];
    *added = (rd_server){.address = *address};
    rd_address_format(address, added->text);
    if (address->kind != RD_ADDRESS_UNIX && address->port == 0)
        return rd_fail(error, RANDD_ERR_INVALID, "address '%s' has port 0", added->text);
    return RANDD_OK;
}

static randd_status add_text(rd_servers *servers, const char *text, rd_error *error)
{
    rd_address address;
    randd_status status = rd_address_parse(&address, text, error);
    return status == RANDD_OK ? add(servers, &address, error) : status;
}

static randd_status add_defaults(rd_servers *servers, rd_error *error)
{
    rd_address own;
    rd_error ignored;
    servers->is_default = true;
    if (add_text(servers, "unix:" RD_SYSTEM_SOCKET, error) != RANDD_OK ||
        (rd_user_socket(&own, false, &ignored) == RANDD_OK &&
         add(servers, &own, error) != RANDD_OK))
        return error->status;
    return add_text(servers, "local", error);
}

static char *trim(char *text)
{
    static const char blanks[] = " \t\r\n";
    text += strspn(text, blanks);
    size_t length = strlen(text);
    while (length > 0 && strchr(blanks, text[length - 1]))
        text[--length] = '\0';
    return text;
}

randd_status rd_servers_parse(rd_servers *servers, const char *list, rd_error *error)
{
    if (!list) {
        list = secure_getenv("RANDD_SERVER");
        if (!list || !*list)
            return add_defaults(servers, error);
    }
    char *copy = strdup(list);
    if (!copy)
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory");
    randd_status status = RANDD_OK;
    for (char *rest = copy; rest && status == RANDD_OK;)
        status = add_text(servers, trim(strsep(&rest, ",")), error);
    free(copy);
    return status;
}

randd_status rd_servers_check_one(const rd_servers *servers, rd_error *error)
{
    if (servers->count == 0)
        return rd_fail(error, RANDD_ERR_UNSUPPORTED,
                       "this needs a daemon, and only local is listed, which has no tenants");
    if (servers->count > 1 && !servers->is_default)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "%zu daemons are listed, and each has its own tenants: name one, such as %s",
                       servers->count, servers->daemons[0].text);
    return RANDD_OK;
}

void rd_servers_set_error(rd_servers *servers, size_t daemon, const rd_error *error)
{
    servers->daemons[daemon].error = *error;
}

void rd_servers_summarize(const rd_servers *servers, uint64_t daemons, rd_error *summary)
{
    *summary = (rd_error){.status = RANDD_ERR_CONNECTION};
    for (size_t i = 0; i < servers->count; i++) {
        const rd_server *server = &servers->daemons[i];
        if (!(daemons >> i & 1) || server->error.status == RANDD_OK)
            continue;
        rd_error before = *summary;
        rd_error_set(summary,
                     rd_failover_is_rejection(before.status) ? before.status : server->error.status,
                     "%s%s%s: %s", before.message, *before.message ? "; " : "", server->text,
                     server->error.message);
    }
}
