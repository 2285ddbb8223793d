# warpbook for a Mac or Windows, on x86-64 or arm64: see docs/installing.md. Building this downloads nvcc under
# NVIDIA's licence, so each person builds their own image.
FROM debian:13
ENV LANG=C.UTF-8 WARPBOOK_TOOLS=/opt/warpbook-tools WARPBOOK_WORKSPACE=/work WARPBOOK_HOST=container
COPY . /opt/warpbook
RUN /opt/warpbook/warpbook setup --yes && apt-get install -y nano && ln -s /opt/warpbook/warpbook /usr/local/bin/
WORKDIR /work
CMD ["warpbook"]
