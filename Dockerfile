FROM python:3.11-slim AS build
RUN python -m venv /opt/repertory
COPY . /source
RUN /opt/repertory/bin/pip install --no-cache-dir --constraint /source/constraints.txt /source

FROM python:3.11-slim
COPY --from=build /opt/repertory /opt/repertory
RUN useradd --system --create-home repertory && install -d -o repertory /data
USER repertory
WORKDIR /data
ENV PATH=/opt/repertory/bin:$PATH REPERTORY_DATA=/data REPERTORY_CACHE=/data/cache PYTHONUNBUFFERED=1
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["repertory"]
CMD ["serve", "--host", "0.0.0.0", "--no-browser"]
