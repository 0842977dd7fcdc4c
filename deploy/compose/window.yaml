# Added to compose.yaml, this opens SiYuan's own window at http://127.0.0.1:6806 and lets SiYuan go online.
# Meanwhile only the lock-screen password keeps programs on this machine out.
services:
  siyuan:
    ports:
      - 127.0.0.1:6806:6806
    networks: [window]

networks:
  window:
