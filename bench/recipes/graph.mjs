export default {
  start: process.env.START_URL,
  routes: {
    person({ page, emit, enqueue }) {
      const { id, name, follows } = page.json();
      emit({ id, name });
      for (const other of follows) enqueue(`/people/${other}`);
    },
  },
};
