/* systemd's end of NOTIFY_SOCKET, which Node.js cannot open: prints an empty line once it is bound,
 * then every datagram, until its standard input closes. */
#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    struct sockaddr_un at = {.sun_family = AF_UNIX};
    snprintf(at.sun_path, sizeof at.sun_path, "%s", argv[argc - 1]);
    int inbox = socket(AF_UNIX, SOCK_DGRAM, 0);
    if (inbox < 0 || bind(inbox, (struct sockaddr *)&at, sizeof at) != 0) {
        perror(at.sun_path);
        return 1;
    }
    struct pollfd watched[] = {{inbox, POLLIN, 0}, {STDIN_FILENO, POLLIN, 0}};
    char message[4096] = "";
    for (ssize_t size = 0; size >= 0; size = recv(inbox, message, sizeof message, 0)) {
        printf("%.*s\n", (int)size, message);
        if (fflush(stdout) != 0 || poll(watched, 2, -1) < 0 || !watched[0].revents)
            break;
    }
    return 0;
}
