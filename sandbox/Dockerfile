# The default image. The supervisor is handed to each container as it starts, so any image with Python and bash will do.
ARG BASE=python:3.12-slim
FROM ${BASE}
RUN echo 'agent:x:1000:1000::/tmp:/bin/bash' >> /etc/passwd && echo 'agent:x:1000:' >> /etc/group \
    && (command -v python || ln -s "$(command -v python3)" /usr/local/bin/python)
