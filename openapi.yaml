openapi: 3.1.0
info: {title: gatewayd, version: "1"}
paths: {}
