// Compiled by types.test.ts, and never run.
import { expectTypeOf } from 'vitest';
import { defineRecipe } from '../../../src/recipe/define-recipe.ts';
import { runRoute } from '../../../src/recipe/run-route.ts';

const sample = { url: 'https://shop.example/', body: '' };

const untyped = defineRecipe({
  start: ['shop.example', { url: 'shop.example', route: 'item' }],
  delay: '1s',
  routes: {
    list({ request, follow, enqueue, emit }) {
      expectTypeOf(request.route).toEqualTypeOf<'list' | 'item' | 'rules'>();
      follow('a', { route: 'item' });
      emit({ anything: 1 });
      emit(
        new (class Product {
          name = 'a';
        })(),
      );
      // @ts-expect-error: a misspelt route
      follow('a', { route: 'itme' });
      // @ts-expect-error: a misspelt route
      enqueue({ url: '/', route: 'itme' });
      // @ts-expect-error: a record is an object
      emit('text');
    },
    async item() {},
    rules: { each: 'li', fields: { price: { select: 'b', as: 'number' } }, into: { select: 'a', route: 'item' } },
  },
});
expectTypeOf((await runRoute(untyped, 'list', sample)).records[0]?.anything).toBeUnknown();
// @ts-expect-error: a misspelt route
await runRoute(untyped, 'lsit', sample);

// @ts-expect-error: a misspelt route in a start request
defineRecipe({ start: { url: 'shop.example', route: 'lsit' }, routes: { list() {} } });
// @ts-expect-error: a misspelt route in a rule
defineRecipe({ routes: { list: { follow: { select: 'a', route: 'lsit' } } } });
// @ts-expect-error: a misspelt option
defineRecipe({ retrys: 1 });

const typed = defineRecipe<{ price: number }>()({
  routes: {
    item({ emit, enqueue }) {
      emit({ price: 1 });
      // @ts-expect-error: not the record's type
      emit({ price: '1' });
      // @ts-expect-error: a misspelt route
      enqueue({ url: '/', route: 'itme' });
    },
  },
});
expectTypeOf((await runRoute(typed, 'item', sample)).records).toEqualTypeOf<{ price: number }[]>();
