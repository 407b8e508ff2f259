repo:
  namespace: gantry
