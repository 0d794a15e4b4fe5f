#include <randd.h>
#include <stdio.h>

int main(void)
{
    double x[3];
    randd_request request = {
        .size = sizeof request, .distribution = "normal", .seed = 42, .count = 3};
    randd_client *client = randd_open(NULL, NULL);
    randd_status status = randd_fill(client, &request, x, sizeof x);
    if (status == RANDD_OK)
        printf("%g %g %g\n", x[0], x[1], x[2]);
    else
        fprintf(stderr, "%s\n", randd_message(client));
    randd_close(client);
    return status != RANDD_OK;
}
